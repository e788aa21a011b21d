#include "common/cli/sides.h"

#include <string.h>

void sides_add(struct sides *s, const char *path)
{
	*ARRAY_ADD(s->paths) = (char *)path;
}

int sides_add_vs(struct sides *s, struct error *err)
{
	if (s->before_vs)
		return error_set(err, STATUS_USAGE, "--vs may be given only once");
	if (!s->paths.count)
		return error_set(err, STATUS_USAGE, "--vs needs the baseline's files before it");
	s->before_vs = s->paths.count;
	return 0;
}

static void add_name(struct sides *s, size_t first, size_t count)
{
	const char *path = s->paths.items[first];
	char *name = xasprintf("%s%s", strcmp(path, "-") ? path : "stdin", count > 1 ? "..." : "");

	for (size_t i = 0; i < s->names.count; i++) {
		if (!strcmp(name, s->names.items[i])) {
			char *numbered = xasprintf("%s#%zu", name, s->names.count + 1);

			free(name);
			name = numbered;
		}
	}
	*ARRAY_ADD(s->names) = name;
}

int sides_finish(struct sides *s, char *const *rest, int rest_count, struct error *err)
{
	size_t from_stdin = 0;

	for (int i = 0; i < rest_count; i++)
		sides_add(s, rest[i]);
	for (size_t i = 0; i < s->paths.count; i++)
		from_stdin += !strcmp(s->paths.items[i], "-");
	if (from_stdin > 1)
		return error_set(err, STATUS_USAGE, "standard input (-) can be read only once");
	if (s->before_vs && s->before_vs == s->paths.count)
		return error_set(err, STATUS_USAGE, "--vs needs the candidate's files after it");

	if (s->before_vs) {
		add_name(s, 0, s->before_vs);
		add_name(s, s->before_vs, s->paths.count - s->before_vs);
	} else if (s->paths.count > 1) {
		for (size_t i = 0; i < s->paths.count; i++)
			add_name(s, i, 1);
	}
	return 0;
}

size_t sides_of(const struct sides *s, size_t operand)
{
	return s->before_vs ? operand >= s->before_vs : operand;
}

void sides_free(struct sides *s)
{
	ARRAY_FREE_ALL(s->names);
	free(s->paths.items);
	*s = (struct sides){ 0 };
}
