#include "replay/drive/layout.h"

#include <ctype.h>
#include <libevdev/libevdev.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <xkbcommon/xkbcommon-compose.h>

#include "common/base/alloc.h"

/* What one chord gives. */
struct stroke {
	struct chord chord;
	xkb_keysym_t symbol;
};

/* The easiest first. */
struct strokes {
	ARRAY(struct stroke) all;
};

struct layout {
	struct xkb_keymap *keymap;
	xkb_layout_index_t group;
	struct strokes text; /* under the locks in force */
	struct strokes keys; /* under none: ctrl+u is the same chord with Caps Lock on */
	struct xkb_compose_state *compose;
};

/* Where a key is. Layouts also put characters on keys that few keyboards and programs know. */
enum zone { ZONE_MAIN, ZONE_REGIONAL, ZONE_OTHER, ZONE_COUNT };

static enum zone zone_of(unsigned code)
{
	if (code == KEY_102ND || code == KEY_RO || code == KEY_YEN)
		return ZONE_REGIONAL;
	if (code == KEY_RIGHTALT || (code <= KEY_CAPSLOCK && code != KEY_KPASTERISK))
		return ZONE_MAIN;
	return ZONE_OTHER;
}

static uint8_t last_key(const struct chord *c)
{
	return c->codes[c->count - 1];
}

static void add_strokes(const struct layout *l, struct strokes *to, const struct chord *modifiers,
			enum zone zone, xkb_mod_mask_t locked)
{
	struct xkb_state *state = xkb_state_new(l->keymap);

	xkb_state_update_mask(state, 0, 0, locked, 0, 0, l->group);
	for (unsigned i = 0; i < modifiers->count; i++)
		xkb_state_update_key(state, modifiers->codes[i] + XKB_CODE_OFFSET, XKB_KEY_DOWN);
	for (unsigned code = 1; code <= LAST_KEY; code++) {
		struct stroke s = { *modifiers,
				    xkb_state_key_get_one_sym(state, code + XKB_CODE_OFFSET) };

		if (zone_of(code) != zone || s.symbol == XKB_KEY_NoSymbol ||
		    memchr(modifiers->codes, (int)code, modifiers->count))
			continue;
		s.chord.codes[s.chord.count++] = (uint8_t)code;
		*ARRAY_ADD(to->all) = s;
	}
	xkb_state_unref(state);
}

static const struct stroke *find_symbol(const struct strokes *in, xkb_keysym_t symbol)
{
	for (size_t i = 0; i < in->all.count; i++)
		if (in->all.items[i].symbol == symbol)
			return &in->all.items[i];
	return NULL;
}

static const struct stroke *find_character(const struct strokes *in, uint32_t character)
{
	for (size_t i = 0; i < in->all.count; i++) {
		const struct stroke *s = &in->all.items[i];

		if (zone_of(last_key(&s->chord)) != ZONE_OTHER &&
		    xkb_keysym_to_utf32(s->symbol) == character)
			return s;
	}
	return NULL;
}

/* The keys that choose among the characters on a key. */
static struct chord find_level_keys(const struct layout *l)
{
	static const xkb_keysym_t symbols[] = { XKB_KEY_Shift_L, XKB_KEY_ISO_Level3_Shift,
						XKB_KEY_ISO_Level5_Shift };
	struct chord found = { 0 }, none = { 0 };
	struct strokes bare = { 0 };

	add_strokes(l, &bare, &none, ZONE_MAIN, 0);
	add_strokes(l, &bare, &none, ZONE_REGIONAL, 0);
	for (size_t i = 0; i < COUNT_OF(symbols); i++) {
		const struct stroke *s = find_symbol(&bare, symbols[i]);

		if (s)
			found.codes[found.count++] = s->chord.codes[0];
	}
	free(bare.all.items);
	return found;
}

struct layout *layout_from_keymap(struct xkb_keymap *keymap, xkb_layout_index_t group,
				  xkb_mod_mask_t locked)
{
	struct layout *l = xcalloc(1, sizeof(*l));

	l->keymap = keymap;
	l->group = group;

	struct chord levels = find_level_keys(l);

	for (enum zone zone = 0; zone < ZONE_COUNT; zone++) {
		for (unsigned subset = 0; subset < 1u << levels.count; subset++) {
			struct chord modifiers = { 0 };

			for (unsigned i = 0; i < levels.count; i++)
				if (subset >> i & 1)
					modifiers.codes[modifiers.count++] = levels.codes[i];
			add_strokes(l, &l->text, &modifiers, zone, locked);
			add_strokes(l, &l->keys, &modifiers, zone, 0);
		}
	}
	return l;
}

static void log_nothing(struct xkb_context *context, enum xkb_log_level level, const char *fmt,
			va_list args)
{
	(void)context, (void)level, (void)fmt, (void)args;
}

struct xkb_context *layout_context(void)
{
	struct xkb_context *context = xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES);

	xkb_context_set_log_fn(context, log_nothing);
	xkb_context_include_path_append_default(context);
	return context;
}

/* libxkbcommon fills in what `names` leaves out from XKB_DEFAULT_*. */
static struct layout *compile(const struct xkb_rule_names *names, const char *origin,
			      struct error *err)
{
	struct xkb_context *context = layout_context();
	bool has_data = xkb_context_num_include_paths(context) > 0;
	struct xkb_keymap *keymap = xkb_keymap_new_from_names(context, names, 0);

	xkb_context_unref(context);
	if (keymap)
		return layout_from_keymap(keymap, 0, 0);
	if (has_data)
		error_set(err, STATUS_USAGE,
			  "%s: there is no keyboard layout '%s'; names are like us, fr and "
			  "'us(dvorak)', and xkeyboard-config(7) lists them",
			  origin, names->layout);
	else
		error_set(err, STATUS_FAILED,
			  "no keyboard layouts are installed; install xkb-data");
	return NULL;
}

struct layout *layout_by_name(const char *name, struct error *err)
{
	return compile(&(struct xkb_rule_names){ .layout = name, .variant = "" }, "--layout", err);
}

/* The value of KEY=VALUE or KEY="VALUE" in a settings file, or "". The caller frees it. */
static char *read_setting(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char line[512], *value = xstrdup("");
	size_t size = strlen(key);

	while (file && fgets(line, sizeof(line), file)) {
		if (strncmp(line, key, size) != 0 || line[size] != '=')
			continue;

		const char *start = line + size + 1 + strspn(line + size + 1, "\"'");

		free(value);
		value = xstrndup(start, strcspn(start, "\"' \t\r\n"));
	}
	if (file)
		fclose(file);
	return value;
}

struct layout *layout_of_system(struct error *err)
{
	static const char *const files[] = { "/etc/default/keyboard", "/etc/vconsole.conf" };
	const char *chosen = getenv("XKB_DEFAULT_LAYOUT");

	if (chosen && *chosen)
		return compile(&(struct xkb_rule_names){ .layout = chosen,
							 .variant = getenv("XKB_DEFAULT_VARIANT") },
			       "XKB_DEFAULT_LAYOUT", err);
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		AUTO_FREE char *name = read_setting(files[i], "XKBLAYOUT");
		AUTO_FREE char *variant = read_setting(files[i], "XKBVARIANT");
		AUTO_FREE char *options = read_setting(files[i], "XKBOPTIONS");
		struct xkb_rule_names names = { .layout = name,
						.variant = variant,
						.options = options };
		bool is_set = *name;
		struct layout *l = is_set ? compile(&names, files[i], err) : NULL;

		if (is_set)
			return l;
	}
	return layout_by_name("us", err);
}

void layout_free(struct layout *l)
{
	if (!l)
		return;
	xkb_compose_state_unref(l->compose);
	xkb_keymap_unref(l->keymap);
	free(l->text.all.items);
	free(l->keys.all.items);
	free(l);
}

const char *layout_title(const struct layout *l)
{
	const char *title = xkb_keymap_layout_get_name(l->keymap, l->group);

	return title ? title : "unnamed";
}

/* Nearly every UTF-8 locale uses this table of dead keys. Loading it is slow, and seldom needed. */
static bool load_compose(struct layout *l)
{
	if (l->compose)
		return true;

	struct xkb_context *context = layout_context();
	struct xkb_compose_table *table =
		xkb_compose_table_new_from_locale(context, "en_US.UTF-8", 0);

	l->compose = table ? xkb_compose_state_new(table, 0) : NULL;
	xkb_compose_table_unref(table);
	xkb_context_unref(context);
	return l->compose;
}

static uint32_t composed(struct layout *l, xkb_keysym_t dead, xkb_keysym_t base)
{
	char utf8[16];
	const char *at = utf8;

	xkb_compose_state_reset(l->compose);
	xkb_compose_state_feed(l->compose, dead);
	xkb_compose_state_feed(l->compose, base);
	xkb_compose_state_get_utf8(l->compose, utf8, sizeof(utf8));

	uint32_t character = layout_next_character(&at);

	return *at ? 0 : character;
}

static bool is_dead(xkb_keysym_t symbol)
{
	return symbol >= XKB_KEY_dead_grave && symbol <= XKB_KEY_dead_longsolidusoverlay;
}

int layout_type(struct layout *l, uint32_t character, struct chord chords[2])
{
	const struct stroke *direct = find_character(&l->text, character);
	const struct stroke *first = l->text.all.items;
	size_t count = l->text.all.count;

	if (direct) {
		chords[0] = direct->chord;
		return 1;
	}
	for (size_t dead = 0; dead < count; dead++) {
		if (!is_dead(first[dead].symbol) || !load_compose(l))
			continue;
		for (size_t base = 0; base < count; base++) {
			if (is_dead(first[base].symbol) ||
			    composed(l, first[dead].symbol, first[base].symbol) != character)
				continue;
			chords[0] = first[dead].chord;
			chords[1] = first[base].chord;
			return 2;
		}
	}
	return 0;
}

static xkb_keysym_t symbol_by_name(const char *name)
{
	static const struct {
		const char *name;
		xkb_keysym_t symbol;
	} common[] = {
		{ "ctrl", XKB_KEY_Control_L }, { "control", XKB_KEY_Control_L },
		{ "shift", XKB_KEY_Shift_L },  { "alt", XKB_KEY_Alt_L },
		{ "super", XKB_KEY_Super_L },  { "altgr", XKB_KEY_ISO_Level3_Shift },
		{ "enter", XKB_KEY_Return },   { "esc", XKB_KEY_Escape },
		{ "del", XKB_KEY_Delete },     { "ins", XKB_KEY_Insert },
		{ "pgup", XKB_KEY_Page_Up },   { "pgdn", XKB_KEY_Page_Down },
	};

	for (size_t i = 0; i < COUNT_OF(common); i++)
		if (!strcasecmp(name, common[i].name))
			return common[i].symbol;
	return xkb_keysym_from_name(name, XKB_KEYSYM_CASE_INSENSITIVE);
}

/* "pageup" or "KEY_PAGEUP", as in linux/input-event-codes.h. */
static bool find_position(const char *name, struct chord *chord)
{
	AUTO_FREE char *full = xasprintf("%s%s", strncasecmp(name, "KEY_", 4) ? "KEY_" : "", name);

	for (char *c = full; *c; c++)
		*c = (char)toupper((unsigned char)*c);

	int code = libevdev_event_code_from_name(EV_KEY, full);

	*chord = (struct chord){ { (uint8_t)code }, 1 };
	return code > 0 && code <= LAST_KEY;
}

bool layout_find_key(const struct layout *l, const char *name, struct chord *chord)
{
	const char *rest = name;
	uint32_t character = layout_next_character(&rest);
	bool is_character = character && !*rest;
	const struct stroke *s;

	if (is_character)
		s = find_character(&l->keys,
				   character < 0x80 ? (uint32_t)tolower(*name) : character);
	else
		s = find_symbol(&l->keys, symbol_by_name(name));
	if (s)
		*chord = s->chord;
	/* With a layout of another alphabet, ctrl+c is the key where a US keyboard has its C. */
	return s || find_position(name, chord);
}

uint32_t layout_next_character(const char **text)
{
	static const uint32_t least[] = { 1, 0x80, 0x800, 0x10000 };
	const unsigned char *at = (const unsigned char *)*text;
	unsigned more = *at >= 0xf0 ? 3 : *at >= 0xe0 ? 2 : *at >= 0xc0;
	uint32_t character = more ? *at & (0x3fu >> more) : *at;

	if ((!more && *at >= 0x80) || *at >= 0xf8)
		return 0;
	for (unsigned i = 1; i <= more; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		character = character << 6 | (at[i] & 0x3f);
	}
	if (character < least[more])
		return 0;
	*text += 1 + more;
	return character;
}
