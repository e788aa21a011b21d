#include "record/import/backlog.h"

#include <string.h>

#include "common/base/clock.h"

#define BATCH_READINGS 2048

static int push_batch(struct backlog *b, struct error *err)
{
	int64_t start_ns = INT64_MAX;
	size_t count = b->batch.count;

	if (!count)
		return 0;
	for (size_t i = 0; i < count; i++)
		start_ns = min_ns(start_ns, b->batch.items[i].stamp_ns);
	*ARRAY_ADD(b->batch_starts_ns) = start_ns;
	b->batch.count = 0;
	return spool_push(&b->batches, b->batch.items, count * sizeof(*b->batch.items), err);
}

int backlog_add_reading(struct backlog *b, const struct held_reading *r, struct error *err)
{
	*ARRAY_ADD(b->batch) = *r;
	return b->batch.count == BATCH_READINGS ? push_batch(b, err) : 0;
}

int backlog_add_text(struct backlog *b, int64_t stamp_ns, bool is_label, const char *text,
		     struct error *err)
{
	b->entry.size = 0;
	bytes_add_int(&b->entry, stamp_ns);
	bytes_add_uint(&b->entry, is_label);
	bytes_add_text(&b->entry, text);
	return spool_push(&b->texts, b->entry.data, b->entry.size, err);
}

static int write_texts(struct backlog *b, struct log_writer *log, int64_t origin_ns,
		       struct error *err)
{
	int got;

	while ((got = spool_pop(&b->texts, &b->entry, err)) > 0) {
		struct cursor c = cursor_over(b->entry.data, b->entry.size);
		int64_t time_ns = max_ns(cursor_int(&c) - origin_ns, 0);
		bool is_label = cursor_uint(&c);
		const char *text = cursor_text(&c);

		if (is_label)
			log_put_label(log, &(struct label){ .time_ns = time_ns,
							    .kind = LABEL_PHASE,
							    .name = text });
		else
			log_put_note(log, &(struct note){ time_ns, NOTE_WARNING, 1, text });
	}
	return got;
}

int backlog_write(struct backlog *b, struct log_writer *log, int64_t origin_ns, int64_t until_ns,
		  backlog_reading_fn *put, void *context, struct error *err)
{
	if (push_batch(b, err) < 0 || write_texts(b, log, origin_ns, err) < 0)
		return -1;

	int64_t *starts_ns = b->batch_starts_ns.items;
	size_t count = b->batch_starts_ns.count;
	b->batch_starts_ns.count = 0;
	for (size_t i = count; i > 1; i--)
		starts_ns[i - 2] = min_ns(starts_ns[i - 2], starts_ns[i - 1]);
	for (size_t i = 0; i < count; i++) {
		struct held_reading r;

		if (spool_pop(&b->batches, &b->entry, err) < 0)
			return -1;
		log_set_watermark(log, min_ns(starts_ns[i], until_ns) - origin_ns);
		for (size_t at = 0; at < b->entry.size; at += sizeof(r)) {
			memcpy(&r, b->entry.data + at, sizeof(r));
			put(context, &r);
		}
	}
	return 0;
}

void backlog_free(struct backlog *b)
{
	spool_clear(&b->texts);
	spool_clear(&b->batches);
	free(b->batch.items);
	free(b->batch_starts_ns.items);
	free(b->entry.data);
}
