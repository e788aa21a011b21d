/* Which keys give a character or a named key, in one keyboard layout. Codes are evdev's. */
#pragma once

#include <linux/input-event-codes.h>
#include <stdbool.h>
#include <stdint.h>
#include <xkbcommon/xkbcommon.h>

#include "common/base/error.h"

#define CHORD_MAX_KEYS 8
/* X11 and XKB number the keys as evdev does, plus this. */
#define XKB_CODE_OFFSET 8
/* The last key that X11's eight-bit codes can name. */
#define LAST_KEY (255 - XKB_CODE_OFFSET)

/* Keys that go down in this order, and come up in the reverse. */
struct chord {
	uint8_t codes[CHORD_MAX_KEYS];
	uint8_t count;
};

struct layout;

/* A context that prints nothing. The caller unrefs it. */
struct xkb_context *layout_context(void);
/* An XKB name, such as "fr" or "us(dvorak)". */
struct layout *layout_by_name(const char *name, struct error *err);
/* The one in XKB_DEFAULT_LAYOUT, else in the system's keyboard settings, else "us". */
struct layout *layout_of_system(struct error *err);
/* Takes over the keymap. `locked` holds the modifiers that are locked now, such as Caps Lock. */
struct layout *layout_from_keymap(struct xkb_keymap *keymap, xkb_layout_index_t group,
				  xkb_mod_mask_t locked);
void layout_free(struct layout *l);

/* As people know it: "French". */
const char *layout_title(const struct layout *l);
/* Gives how many chords type the character: 1, 2 by way of a dead key, or 0 if none do. */
int layout_type(struct layout *l, uint32_t character, struct chord chords[2]);
/* For a character, a key's name ("ctrl", "pageup") or a position ("KEY_W"). */
bool layout_find_key(const struct layout *l, const char *name, struct chord *chord);

/* Reads one character of a string and moves past it. Gives 0, and stays, if it is not UTF-8. */
uint32_t layout_next_character(const char **text);
