/*
 * Allocation for the tools, which end with status 1 when memory runs out: input is bounded by
 * stated limits, so there is nothing better to do. Code in libgpurec must not use these.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "common/base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Marks a local pointer that is freed when it goes out of scope. */
#define AUTO_FREE __attribute__((cleanup(free_pointee)))

static inline void free_pointee(void *pointer)
{
	free(*(void **)pointer);
}

/* In a function that ends with `fmt, ...`: the formatted text, which the caller frees. */
#define FORMAT_ARGUMENTS(fmt)                            \
	__extension__({                                  \
		va_list args;                            \
		va_start(args, fmt);                     \
		char *formatted = xvasprintf(fmt, args); \
		va_end(args);                            \
		formatted;                               \
	})

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *xmemdup(const void *data, size_t size) __attribute__((returns_nonnull));
/* NULL becomes "". */
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t size) __attribute__((returns_nonnull));
char *xasprintf(const char *fmt, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
/* Appends to a string from malloc, or to NULL. */
void xappendf(char **text, const char *fmt, ...) PRINTF_LIKE(2);
char *xvasprintf(const char *fmt, va_list args)
	__attribute__((format(printf, 1, 0), returns_nonnull));

/* A growing array. All zeros is an empty one; free(a.items) releases it. */
#define ARRAY(type)                     \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* Makes room for `wanted` items. */
#define ARRAY_RESERVE(a, wanted)                                                                   \
	((wanted) > (a).capacity ? (void)((a).items = array_grow((a).items, &(a).capacity, wanted, \
								 sizeof(*(a).items)))              \
				 : (void)0)

/* Appends an item, and gives its address. */
#define ARRAY_ADD(a) (ARRAY_RESERVE(a, (a).count + 1), &(a).items[(a).count++])

#define ARRAY_SORT(a, compare) \
	((a).items ? qsort((a).items, (a).count, sizeof(*(a).items), compare) : (void)0)
/* For an array of pointers: frees what they point to, and the array. */
#define ARRAY_FREE_ALL(a) array_free_all((void **)(a).items, (a).count)
void array_free_all(void **items, size_t count);
/* -1, 0 or 1, for a sort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The items that it adds are zero. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
	__attribute__((returns_nonnull));
