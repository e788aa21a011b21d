/* The names of the operating system's functions, from /proc/kallsyms. */
#pragma once

#include "common/base/alloc.h"
#include "common/base/bytes.h"

/* All zeros has none. */
struct kernel_symbols {
	ARRAY(struct kernel_symbol) symbols; /* by address */
	struct bytes names;
};

/* It gets none if the file cannot be read, or hides its addresses from this user. */
void kernel_symbols_read(struct kernel_symbols *k, const char *path);
/* NULL if it is not known. */
const char *kernel_symbols_find(const struct kernel_symbols *k, uint64_t address);
void kernel_symbols_free(struct kernel_symbols *k);
