/* Small questions about text, in any locale. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "common/base/alloc.h"

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* The list ends with NULL. */
static inline bool is_one_of(const char *text, const char *const *list)
{
	while (*list && strcmp(text, *list) != 0)
		list++;
	return *list;
}

static inline const char *unless_empty(const char *text)
{
	return text && *text ? text : NULL;
}

/* The caller frees it. */
static inline char *copy_in_lower_case(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return copy;
}

/* A copy less the blanks at both ends, which the caller frees. */
static inline char *copy_trimmed(const char *start, const char *end)
{
	while (start < end && is_blank(*start))
		start++;
	while (start < end && is_blank(end[-1]))
		end--;
	return xstrndup(start, (size_t)(end - start));
}
