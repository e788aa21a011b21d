#include "analyze/compare/remarks.h"

#define MAX_PLACES_SHOWN 4

void remarks_add(struct remarks *n, const char *place, const char *fmt, ...)
{
	AUTO_FREE char *remark = FORMAT_ARGUMENTS(fmt);

	size_t index = names_add(&n->texts, remark);

	if (index == n->places.count)
		*ARRAY_ADD(n->places) = (struct names){ 0 };
	if (place && *place)
		names_add(&n->places.items[index], place);
}

char *remarks_text(const struct remarks *n, size_t index)
{
	const struct names *places = &n->places.items[index];
	size_t shown = places->count > MAX_PLACES_SHOWN ? MAX_PLACES_SHOWN - 1 : places->count;
	char *text = xstrdup(n->texts.items[index].text);

	for (size_t i = 0; i < shown; i++)
		xappendf(&text, "%s %s", i ? "," : ":", places->items[i].text);
	if (shown < places->count)
		xappendf(&text, " and %zu more", places->count - shown);
	return text;
}

void remarks_free(struct remarks *n)
{
	for (size_t i = 0; i < n->places.count; i++)
		names_clear(&n->places.items[i]);
	free(n->places.items);
	names_clear(&n->texts);
}
