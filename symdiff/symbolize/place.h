/* Where in the source an address lies. */
#pragma once

#include <stdint.h>

#include "common/base/alloc.h"

/* What is not known is "" or 0. The strings last as long as the binary is open. */
struct place {
	const char *function;
	const char *function_file; /* where it is defined, which is part of its identity */
	const char *file;	   /* of the line; an #include in a body makes it another */
	uint32_t line;
};

/* Innermost first; each but the last is inlined into the next. free(items) releases it. */
struct places {
	struct place *items;
	size_t count, capacity;
};
