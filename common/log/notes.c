#include "common/log/notes.h"

#include <inttypes.h>

#define MAX_NOTES 100

void notes_add(struct notes *notes, const struct note *note)
{
	char *key = xasprintf("%d%s", (int)note->kind, note->text);

	if (notes->count >= MAX_NOTES && names_find(&notes->keys, key) == NAMES_NONE) {
		free(key);
		key = xasprintf("%dothers", (int)note->kind);
	}

	size_t index = names_add(&notes->keys, key);
	if (index == notes->count)
		*ARRAY_ADD(*notes) = (struct note){ note->time_ns, note->kind, 0,
						    notes->keys.items[index].text + 1 };
	notes->items[index].count += note->count || note->kind != NOTE_WARNING ? note->count : 1;
	free(key);
}

char *note_describe(const struct note *note)
{
	static const char *const counted[] = {
		[NOTE_MISSED_TICKS] = "missed ticks",
		[NOTE_LOST_SAMPLES] = "lost samples",
		[NOTE_DROPPED] = "dropped readings",
		[NOTE_LOST_LAUNCHES] = "lost launches",
	};

	if (note->kind == NOTE_LOST_LAUNCHES && !note->count)
		return xasprintf("%s: an unknown number (%s)", counted[note->kind], note->text);
	if (note->kind != NOTE_WARNING)
		return xasprintf("%s: %" PRIu64 "%s%s%s", counted[note->kind], note->count,
				 *note->text ? " (" : "", note->text, *note->text ? ")" : "");
	return note->count > 1 ? xasprintf("%s (x%" PRIu64 ")", note->text, note->count)
			       : xstrdup(note->text);
}

void notes_clear(struct notes *notes)
{
	free(notes->items);
	names_clear(&notes->keys);
	*notes = (struct notes){ 0 };
}
