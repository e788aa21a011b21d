#include "common/cli/selection.h"

#include <fnmatch.h>

#define MAX_LISTED_BYTES 800

/* In pmu/event=1,umask=2/ the commas follow an = and come before the closing slash. */
static size_t pattern_size(const char *list)
{
	size_t size = strcspn(list, ",");
	const char *open = memchr(list, '/', size);
	const char *close = open ? strchr(open + 1, '/') : NULL;

	if (close && close > list + size && memchr(open, '=', (size_t)(close - open)))
		return (size_t)(close - list) + strcspn(close, ",");
	return size;
}

int selection_add(struct selection *s, const char *list, struct error *err)
{
	for (const char *at = list;; at++) {
		size_t size = pattern_size(at);

		if (!size)
			return error_set(err, STATUS_USAGE, "-e: '%s' has an empty name in it",
					 list);
		*ARRAY_ADD(s->patterns) = (struct pattern){ .text = xstrndup(at, size) };
		at += size;
		if (!*at)
			return 0;
	}
}

bool pattern_is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

bool pattern_matches(const char *pattern, const char *name)
{
	return name && *name && (!strcmp(pattern, name) || fnmatch(pattern, name, 0) == 0);
}

int selection_offer(struct selection *s, const char *name, const char *alias)
{
	int first = s->patterns.count ? -1 : 0;

	names_add(&s->offered, name);
	for (size_t i = s->patterns.count; i--;) {
		struct pattern *p = &s->patterns.items[i];

		if (pattern_matches(p->text, name) || pattern_matches(p->text, alias)) {
			p->matched = true;
			first = (int)i;
		}
	}
	return first;
}

int error_no_match(struct error *err, const char *what, const char *wanted,
		   const struct names *known)
{
	size_t listed = 0;

	error_set(err, STATUS_FAILED, "no %s matches '%.100s'; %s", what, wanted,
		  known->count ? "there are:" : "the input has none");
	for (; listed < known->count && strlen(err->text) < MAX_LISTED_BYTES; listed++)
		error_set(err, STATUS_FAILED, "%s%s %.100s", err->text, listed ? "," : "",
			  known->items[listed].text);
	if (listed < known->count)
		error_set(err, STATUS_FAILED, "%s, and %zu more", err->text, known->count - listed);
	return -1;
}

int selection_check(const struct selection *s, struct error *err)
{
	for (size_t i = 0; i < s->patterns.count; i++)
		if (!s->patterns.items[i].matched)
			return error_no_match(err, "stream", s->patterns.items[i].text,
					      &s->offered);
	return 0;
}

void selection_free(struct selection *s)
{
	for (size_t i = 0; i < s->patterns.count; i++)
		free(s->patterns.items[i].text);
	free(s->patterns.items);
	names_clear(&s->offered);
}
