#include "common/log/list.h"

struct item_encoder list_start_item(struct list *l, int64_t time_ns)
{
	*ARRAY_ADD(l->items) = (struct list_item){ .time_ns = time_ns, .offset = l->bodies.size };
	return (struct item_encoder){ .out = &l->bodies, .strings = &l->strings };
}

void list_finish_item(struct list *l, const struct item_encoder *e)
{
	struct list_item *item = &l->items.items[l->items.count - 1];

	item->size = l->bodies.size - item->offset;
	l->size += item->size + e->new_string_bytes + 2;
}

static int compare_items(const void *left, const void *right)
{
	const struct list_item *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->offset, b->offset);
}

void list_encode(struct list *l, struct bytes *out)
{
	struct list_item *items = l->items.items;
	size_t count = l->items.count, sorted = 1;

	while (sorted < count && items[sorted - 1].time_ns <= items[sorted].time_ns)
		sorted++;
	if (sorted < count)
		qsort(items, count, sizeof(*items), compare_items);

	bytes_add_uint(out, (uint64_t)items[0].time_ns);
	bytes_add_uint(out, (uint64_t)(items[count - 1].time_ns - items[0].time_ns));
	bytes_add_uint(out, count);
	bytes_add_uint(out, l->strings.count);
	for (size_t i = 0; i < l->strings.count; i++)
		bytes_add_text(out, l->strings.items[i].text);
	for (size_t i = 0; i < count; i++) {
		bytes_add_uint(out, i ? (uint64_t)(items[i].time_ns - items[i - 1].time_ns) : 0);
		bytes_add_sized(out, l->bodies.data + items[i].offset, items[i].size);
	}
	l->items.count = l->bodies.size = l->size = 0;
	names_clear(&l->strings);
}

void list_free(struct list *l)
{
	free(l->items.items);
	free(l->bodies.data);
	names_clear(&l->strings);
}

bool list_open(struct list_reader *l, struct cursor body)
{
	l->items_left = cursor_uint(&body);

	uint64_t count = cursor_uint(&body);
	for (l->strings.count = 0; l->strings.count < count && !body.bad;)
		*ARRAY_ADD(l->strings) = cursor_text(&body);
	l->items = body;
	return l->items_left && !body.bad;
}

int64_t list_read(struct list_reader *l, struct item_decoder *d)
{
	int64_t step_ns = decode_time(&l->items);

	l->items_left--;
	d->item = cursor_sized(&l->items);
	d->strings = l->strings.items;
	d->string_count = l->strings.count;
	return step_ns;
}
