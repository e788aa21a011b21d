#include "common/run/phase_history.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PHASES 65536

static void forget_oldest(struct phase_history *h, size_t count)
{
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		free(h->items[i].name);
	h->count -= count;
	memmove(h->items, h->items + count, h->count * sizeof(*h->items));
}

static size_t count_until(const struct phase_history *h, int64_t time_ns)
{
	size_t low = 0, high = h->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (h->items[middle].time_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void phase_history_add(struct phase_history *h, const struct label *label)
{
	if (!label_starts_phase(label))
		return;
	if (h->count == MAX_PHASES)
		forget_oldest(h, MAX_PHASES / 2);

	size_t place = count_until(h, label->time_ns);
	struct phase_start *last = ARRAY_ADD(*h), *start = &h->items[place];
	memmove(start + 1, start, (size_t)(last - start) * sizeof(*start));
	*start = (struct phase_start){ label->time_ns, xstrdup(label->name) };
}

const char *phase_history_at(const struct phase_history *h, int64_t time_ns)
{
	size_t count = count_until(h, time_ns);

	return count ? h->items[count - 1].name : PHASE_START;
}

void phase_history_forget_before(struct phase_history *h, int64_t time_ns)
{
	size_t count = count_until(h, time_ns);

	forget_oldest(h, count ? count - 1 : 0);
}

void phase_history_clear(struct phase_history *h)
{
	forget_oldest(h, h->count);
	free(h->items);
	*h = (struct phase_history){ 0 };
}
