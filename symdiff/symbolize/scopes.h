/*
 * The functions of one compilation unit and the calls inlined into them, by address. The tree is
 * walked once; dwarf_getscopes() walks it for each address, and misses what Clang or LTO inlined.
 */
#pragma once

#include <elfutils/libdw.h>

#include "symdiff/symbolize/intervals.h"

#define SCOPE_NONE SIZE_MAX

struct dwarf_scope {
	Dwarf_Die die;
	size_t caller;		       /* what it is inlined into, or SCOPE_NONE */
	size_t first_range, end_range; /* in `inlined`, of all that lies within a function */
	/* These are the user's to fill. */
	const char *function, *file, *call_file;
	uint32_t call_line;
};

/* All zeros is empty. */
struct scopes {
	ARRAY(struct dwarf_scope) all;
	struct intervals functions;
	struct intervals inlined; /* not sorted: outer before inner */
};

/* Adds an entry's ranges, but for those outside `code`, which the linker threw away. */
void die_add_ranges(struct intervals *to, Dwarf_Die *die, const struct intervals *code,
		    size_t value);
void scopes_read(struct scopes *s, Dwarf_Die *unit, const struct intervals *code);
/* The index of the innermost scope, or SCOPE_NONE. */
size_t scopes_find(const struct scopes *s, uint64_t address);
void scopes_free(struct scopes *s);
