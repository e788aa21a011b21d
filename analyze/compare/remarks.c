#include "analyze/compare/remarks.h"

#define MAX_PLACES_SHOWN 4

void remarks_add(struct remarks *n, const char *place, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	char *remark = xvasprintf(fmt, args);
	va_end(args);

	size_t index = names_add(&n->texts, remark);

	if (index == n->places.count)
		*ARRAY_ADD(n->places) = (struct names){ 0 };
	if (place && *place)
		names_add(&n->places.items[index], place);
	free(remark);
}

char *remarks_text(const struct remarks *n, size_t index)
{
	const struct names *places = &n->places.items[index];
	size_t shown = places->count > MAX_PLACES_SHOWN ? MAX_PLACES_SHOWN - 1 : places->count;
	char *text = xstrdup(n->texts.items[index].text), *longer;

	for (size_t i = 0; i < shown; i++) {
		longer = xasprintf("%s%s %s", text, i ? "," : ":", places->items[i].text);
		free(text);
		text = longer;
	}
	if (shown == places->count)
		return text;
	longer = xasprintf("%s and %zu more", text, places->count - shown);
	free(text);
	return longer;
}

void remarks_free(struct remarks *n)
{
	for (size_t i = 0; i < n->places.count; i++)
		names_clear(&n->places.items[i]);
	free(n->places.items);
	names_clear(&n->texts);
}
