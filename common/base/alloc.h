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

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *xmemdup(const void *data, size_t size) __attribute__((returns_nonnull));
/* NULL becomes "". */
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t size) __attribute__((returns_nonnull));
char *xasprintf(const char *fmt, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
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

/* The items that it adds are zero. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
	__attribute__((returns_nonnull));
