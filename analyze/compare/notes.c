#include "analyze/compare/notes.h"

#define MOST_PLACES_SHOWN 4

void notes_add(struct notes *n, const char *place, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	char *remark = xvasprintf(fmt, args);
	va_end(args);

	size_t index = names_add(&n->remarks, remark);

	if (index == n->places.count)
		*ARRAY_ADD(n->places) = (struct names){ 0 };
	if (place && *place)
		names_add(&n->places.items[index], place);
	free(remark);
}

char *notes_text(const struct notes *n, size_t index)
{
	const struct names *places = &n->places.items[index];
	size_t shown = places->count > MOST_PLACES_SHOWN ? MOST_PLACES_SHOWN - 1 : places->count;
	char *text = xstrdup(n->remarks.items[index].text), *longer;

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

void notes_free(struct notes *n)
{
	for (size_t i = 0; i < n->places.count; i++)
		names_clear(&n->places.items[i]);
	free(n->places.items);
	names_clear(&n->remarks);
}
