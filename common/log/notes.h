/* A run's notes, with those that say the same thing added together. */
#pragma once

#include "common/base/intern.h"
#include "common/log/model.h"

/* All zeros is empty. Each note has the time of its first occurrence. */
struct notes {
	struct note *items;
	size_t count, capacity;
	struct names keys;
};

/* Past 100 different texts, the rest are counted in one note. */
void notes_add(struct notes *notes, const struct note *note);
/* For people, as in "missed ticks: 12". The caller frees it. */
char *note_describe(const struct note *note);
void notes_clear(struct notes *notes);
