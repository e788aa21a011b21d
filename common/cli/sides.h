/*
 * The operands of a tool that compares: LOG | A B... | A... --vs B...
 *
 * Set operands_in_order in the struct cli. In take(), pass CLI_OPERAND to sides_add() and --vs to
 * sides_add_vs(). Then call sides_finish(), give `paths` to input_open(), and ask sides_of() about
 * input_index().
 */
#pragma once

#include <stdbool.h>

#include "common/base/alloc.h"

/* All zeros is empty. */
struct sides {
	ARRAY(char *) paths;
	size_t before_vs; /* how many paths; 0 without --vs */
	/* One for each side, all different: its first path, with "..." if it has more. There are
	 * none for a single log, whose runs name their own variants. */
	ARRAY(char *) names;
};

/* The path must outlive the sides. */
void sides_add(struct sides *s, const char *path);
int sides_add_vs(struct sides *s, struct error *err);
/* Takes the operands that cli_parse() left (those after "--"), and checks the whole. */
int sides_finish(struct sides *s, char *const *rest, int rest_count, struct error *err);
/* The index in `names` of an operand's side. The baseline is 0. */
size_t sides_of(const struct sides *s, size_t operand);
void sides_free(struct sides *s);
