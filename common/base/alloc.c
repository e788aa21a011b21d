#include "common/base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void *checked(void *memory)
{
	if (!memory) {
		fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
		_exit(STATUS_FAILED);
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = xrealloc(NULL, size, 1);

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *text)
{
	return checked(strdup(text ? text : ""));
}

char *xstrndup(const char *text, size_t size)
{
	return checked(strndup(text, size));
}

char *xvasprintf(const char *fmt, va_list args)
{
	char *text;

	return checked(vasprintf(&text, fmt, args) < 0 ? NULL : text);
}

char *xasprintf(const char *fmt, ...)
{
	return FORMAT_ARGUMENTS(fmt);
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
	size_t grown = *capacity ? *capacity * 2 : 4;

	if (grown < wanted)
		grown = wanted;
	char *memory = xrealloc(items, grown, size);
	memset(memory + *capacity * size, 0, (grown - *capacity) * size);
	*capacity = grown;
	return memory;
}

void xappendf(char **text, const char *fmt, ...)
{
	AUTO_FREE char *more = FORMAT_ARGUMENTS(fmt);
	size_t size = *text ? strlen(*text) : 0;

	*text = xrealloc(*text, size + strlen(more) + 1, 1);
	stpcpy(*text + size, more);
}

void array_free_all(void **items, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(items[i]);
	free(items);
}
