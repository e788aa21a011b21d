/* The qualified name of the function that a DWARF entry describes. */
#pragma once

#include <elfutils/libdw.h>

#include "common/base/intern.h"

/* Entries nested deeper are not looked at. */
#define DIE_MAX_DEPTH 1000

/* Remembers which entries lie inside which, since DWARF has no way up. All zeros is empty. */
struct die_namer {
	struct names units;
	ARRAY(struct nesting) nestings; /* one for each unit */
};

/* NULL if it has no name. The caller frees it. */
char *die_function_name(struct die_namer *namer, Dwarf_Die *function);
void die_namer_free(struct die_namer *namer);
