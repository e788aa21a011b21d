#include "common/log/open_ranges.h"

#include "common/base/names.h"

struct open_range *open_ranges_begin(struct open_ranges *o, const struct label *label,
				     struct error *err)
{
	if (o->count == OPEN_RANGES_MAX) {
		error_set(err, STATUS_FAILED,
			  "over the limit of %d ranges open at once; is '%.100s' never ended?",
			  OPEN_RANGES_MAX, label->name);
		return NULL;
	}

	struct open_range *range = ARRAY_ADD(*o);
	*range = (struct open_range){ xstrdup(label->name), xstrdup(label->track),
				      hash_bytes(label->name, strlen(label->name)), label->time_ns,
				      0 };
	return range;
}

struct open_range *open_ranges_find(const struct open_ranges *o, const struct label *end)
{
	uint64_t hash = hash_bytes(end->name, strlen(end->name));
	struct open_range *elsewhere = NULL;

	for (size_t i = o->count; i--;) {
		struct open_range *range = &o->items[i];

		if (range->hash != hash || strcmp(range->name, end->name) != 0)
			continue;
		if (!strcmp(range->track, end->track))
			return range;
		if (!elsewhere)
			elsewhere = range;
	}
	return elsewhere;
}

void open_ranges_remove(struct open_ranges *o, struct open_range *range)
{
	free(range->name);
	free(range->track);
	o->count--;
	memmove(range, range + 1, (size_t)(o->items + o->count - range) * sizeof(*range));
}

void open_ranges_clear(struct open_ranges *o)
{
	while (o->count)
		open_ranges_remove(o, &o->items[o->count - 1]);
	free(o->items);
	*o = (struct open_ranges){ 0 };
}
