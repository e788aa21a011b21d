#include "common/log/time_merge.h"

#include "common/base/clock.h"
#include "common/base/spool.h"
#include "common/log/launch_record.h"
#include "common/log/list.h"

#define FIRST_STREAM_KEY 64 /* above every record type */
#define AFTER_ALL_OTHERS (UINT64_C(1) << 63)
#define QUEUES_TRIED 8
#define MAX_QUEUES (1u << 18)
#define MAX_RECORD_BYTES (1u << 30)
/* With very many streams, batches are shorter, since a tool may hold one of each stream. */
#define ROWS_TIMES_STREAMS (1u << 18)

/* Precedes each record's body in a queue. */
struct record_header {
	enum record_type type;
	uint32_t losses;
	uint64_t arrival;
	int64_t first_ns, last_ns;
};

struct merge_queue {
	/* The current record, and the time of its next row or item. */
	int64_t time_ns;
	struct record_header header;
	struct bytes record;
	bool opened, finished;
	struct block_reader block;
	size_t member;
	struct list_reader list;
	struct item_decoder item;
	struct launch_reader launches;

	struct spool later; /* the records after the current one */
	int64_t last_ns;    /* of all that it holds */
	size_t key;
	struct merge_queue *older, *newer; /* with the same key */
};

/* Consecutive rows of the earliest block, which are given one member at a time. */
struct row_batch {
	size_t rows, row; /* no rows between batches */
	int64_t times_ns[READINGS_MAX_COUNT], longest_step_ns;
	union column_room room[MAX_NUMBERS];
};

static bool is_before(const struct merge_queue *a, const struct merge_queue *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns
					: a->header.arrival < b->header.arrival;
}

static void heap_add(struct time_merge *o, struct merge_queue *queue)
{
	size_t at = o->heap.count;

	*ARRAY_ADD(o->heap) = queue;
	for (; at && is_before(queue, o->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
		o->heap.items[at] = o->heap.items[(at - 1) / 2];
	o->heap.items[at] = queue;
}

static void heap_sink_top(struct time_merge *o)
{
	struct merge_queue **heap = o->heap.items, *queue = heap[0];
	size_t at = 0;

	for (size_t child; (child = at * 2 + 1) < o->heap.count; at = child) {
		child += child + 1 < o->heap.count && is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], queue))
			break;
		heap[at] = heap[child];
	}
	heap[at] = queue;
}

static void queue_free(struct merge_queue *queue)
{
	spool_clear(&queue->later);
	free(queue->record.data);
	free(queue->block.members.items);
	free(queue->launches.sites.items);
	free(queue->list.strings.items);
	free(queue);
}

static void remove_top(struct time_merge *o)
{
	struct merge_queue *queue = o->heap.items[0];

	*(queue->newer ? &queue->newer->older : &o->queues_by_key.items[queue->key]) = queue->older;
	if (queue->older)
		queue->older->newer = queue->newer;
	o->record_bytes -= queue->record.capacity;
	o->heap.items[0] = o->heap.items[--o->heap.count];
	queue_free(queue);
	if (o->heap.count)
		heap_sink_top(o);
}

static void start_record(struct merge_queue *queue)
{
	memcpy(&queue->header, queue->record.data, sizeof(queue->header));
	queue->time_ns = queue->header.first_ns;
	queue->opened = queue->finished = false;
}

/* Notes a block's streams, and sets its key. False if none of them is wanted. */
static bool survey_block(struct time_merge *o, const struct timed_record *record, size_t *key)
{
	bool is_wanted = false;

	/* It is reported in its turn. */
	if (!block_open(&o->incoming, record->body))
		return true;
	*key = FIRST_STREAM_KEY + o->incoming.members.items[0].stream;
	for (size_t i = 0; i < o->incoming.members.count; i++) {
		uint32_t stream = o->incoming.members.items[i].stream;

		ARRAY_RESERVE(o->stream_last_ns, stream + 1);
		int64_t *last_ns = &o->stream_last_ns.items[stream];
		if (*last_ns > record->first_ns)
			o->overlap_ns =
				max_ns(o->overlap_ns, min_ns(*last_ns, record->last_ns) + 1);
		*last_ns = max_ns(*last_ns, record->last_ns);
		is_wanted |= record->last_ns >= run_wanted_from_ns(o->run, stream);
	}
	return is_wanted;
}

static void add_entry(struct bytes *to, const struct record_header *header, struct cursor body)
{
	bytes_add(to, header, sizeof(*header));
	bytes_add(to, body.at, cursor_left(&body));
}

int time_merge_add(struct time_merge *o, const struct timed_record *record, struct error *err)
{
	struct record_header header = { record->type, record->losses, o->records++,
					record->first_ns, record->last_ns };
	size_t key = record->type;

	if (record->type == RECORD_BLOCK && !survey_block(o, record, &key))
		return 0;
	/* A launch belongs to a range that begins at the very time of its call. */
	if (record->type == RECORD_LAUNCHES)
		header.arrival |= AFTER_ALL_OTHERS;

	ARRAY_RESERVE(o->queues_by_key, key + 1);
	struct merge_queue **newest = &o->queues_by_key.items[key], *queue = *newest;
	for (int tried = 0; queue && tried < QUEUES_TRIED; queue = queue->older, tried++) {
		if (queue->last_ns > record->first_ns)
			continue;
		queue->last_ns = record->last_ns;
		o->scratch.size = 0;
		add_entry(&o->scratch, &header, record->body);
		return spool_push(&queue->later, o->scratch.data, o->scratch.size, err);
	}

	if (o->heap.count == MAX_QUEUES || o->record_bytes > MAX_RECORD_BYTES)
		return error_set(err, STATUS_FAILED,
				 "over the limit of 1 GiB, or %u records, out of time order",
				 MAX_QUEUES);
	queue = xcalloc(1, sizeof(*queue));
	bytes_room(&queue->record, sizeof(header) + cursor_left(&record->body));
	add_entry(&queue->record, &header, record->body);
	o->record_bytes += queue->record.capacity;
	start_record(queue);
	queue->last_ns = record->last_ns;
	queue->key = key;
	queue->older = *newest;
	if (*newest)
		(*newest)->newer = queue;
	*newest = queue;
	heap_add(o, queue);
	return 0;
}

/* Moves to the next row or item. False if it is malformed. */
static bool step(struct merge_queue *queue)
{
	uint64_t time_ns;
	bool bad;

	if (queue->header.type == RECORD_BLOCK) {
		queue->block.rows_left--;
		queue->member = 0;
		time_ns = (uint64_t)queue->header.first_ns +
			  (uint64_t)column_next_integer(&queue->block.times);
		bad = queue->block.times.data.bad;
	} else if (queue->header.type == RECORD_LAUNCHES) {
		time_ns = (uint64_t)queue->time_ns + launch_reader_step(&queue->launches);
		bad = false;
	} else {
		time_ns = (uint64_t)(queue->time_ns + list_read(&queue->list, &queue->item));
		bad = queue->list.items.bad;
	}
	if (bad || time_ns < (uint64_t)queue->time_ns || time_ns > (uint64_t)queue->header.last_ns)
		return false;
	queue->time_ns = (int64_t)time_ns;
	return true;
}

static bool open_record(struct merge_queue *queue)
{
	struct cursor body = cursor_over(queue->record.data + sizeof(queue->header),
					 queue->record.size - sizeof(queue->header));

	queue->opened = true;
	if (queue->header.type == RECORD_BLOCK	    ? !block_open(&queue->block, body)
	    : queue->header.type == RECORD_LAUNCHES ? !launch_reader_open(&queue->launches, body)
						    : !list_open(&queue->list, body))
		return false;
	return step(queue) && queue->time_ns == queue->header.first_ns;
}

static int next_record(struct time_merge *o, struct merge_queue *queue, struct error *err)
{
	o->record_bytes -= queue->record.capacity;
	int got = spool_pop(&queue->later, &queue->record, err);
	o->record_bytes += queue->record.capacity;
	if (got > 0) {
		start_record(queue);
		heap_sink_top(o);
	} else if (!got) {
		remove_top(o);
	}
	return got;
}

static enum time_merge_result drop_record(struct merge_queue *queue)
{
	queue->finished = true;
	return MERGE_MALFORMED;
}

static enum time_merge_result give_launch(struct time_merge *o, struct merge_queue *queue,
					  struct log_event *event)
{
	enum launch_result result =
		launch_reader_read(&queue->launches, queue->time_ns, &event->launch);

	event->type = LOG_LAUNCH;
	if (result == LAUNCH_UNKNOWN)
		o->met_unknown = true;
	return result == LAUNCH_READ	  ? MERGE_EVENT
	       : result == LAUNCH_UNKNOWN ? MERGE_NONE
					  : drop_record(queue);
}

static uint64_t entries_left(const struct merge_queue *queue)
{
	return queue->header.type == RECORD_BLOCK      ? queue->block.rows_left
	       : queue->header.type == RECORD_LAUNCHES ? queue->launches.rows_left
						       : queue->list.items_left;
}

/* MERGE_NONE here means an item to skip. */
static enum time_merge_result give_item(struct time_merge *o, struct merge_queue *queue,
					struct log_event *event)
{
	struct item_decoder *d = &queue->item;

	o->must_advance = true;
	switch (queue->header.type) {
	case RECORD_LABELS:
		event->type = LOG_LABEL;
		event->label.time_ns = queue->time_ns;
		if (decode_label(d, &event->label))
			break;
		o->met_unknown = true;
		return MERGE_NONE;
	case RECORD_NOTES:
		event->type = LOG_NOTE;
		event->note.time_ns = queue->time_ns;
		decode_note(d, &event->note);
		break;
	case RECORD_CLOCKS:
		event->type = LOG_CLOCKS;
		event->clocks.time_ns = queue->time_ns;
		decode_clocks(&d->item, &event->clocks);
		break;
	case RECORD_SAMPLES:
		event->type = LOG_SAMPLE;
		event->sample.time_ns = queue->time_ns;
		decode_sample(d, &event->sample, &o->sample);
		break;
	case RECORD_LAUNCHES:
		return give_launch(o, queue, event);
	case RECORD_BLOCK:
	case RECORD_LATEST_PHASE:
	case RECORD_WATERMARK:
	case RECORD_END:
	case RECORD_EXTENT:
	CASE_DEFINITION_RECORDS:
		return drop_record(queue);
	}
	o->limit = d->limit;
	d->limit = NULL;
	return d->item.bad ? drop_record(queue) : MERGE_EVENT;
}

/* The latest time that a batch from the earliest queue may hold. */
static int64_t batch_limit_ns(const struct time_merge *o, const struct merge_queue *queue,
			      int64_t until_ns)
{
	int tried = 0;

	if (!o->bulk || queue->time_ns < o->overlap_ns)
		return -1;
	for (size_t i = 0; i < COUNT_OF(o->bulk->times_ns); i++)
		if (o->bulk->times_ns[i] > queue->time_ns)
			until_ns = min_ns(until_ns, o->bulk->times_ns[i] - 1);
	if (o->bulk->at_labels && o->queues_by_key.capacity > RECORD_LABELS)
		for (const struct merge_queue *labels = o->queues_by_key.items[RECORD_LABELS];
		     labels && until_ns >= 0; labels = labels->older)
			until_ns =
				++tried > QUEUES_TRIED ? -1 : min_ns(until_ns, labels->time_ns - 1);
	return min_ns(until_ns, queue->header.last_ns);
}

/* Takes the current row, and those that may follow it. A malformed row is left for step(). */
static void start_batch(struct time_merge *o, struct merge_queue *queue, int64_t until_ns)
{
	struct row_batch *b = o->batch;
	struct column times = queue->block.times;
	int64_t limit_ns = batch_limit_ns(o, queue, until_ns), time_ns = queue->time_ns;
	int64_t most = min_ns(ROWS_TIMES_STREAMS / (int64_t)(o->run->streams.count + 1),
			      min_ns(READINGS_MAX_COUNT, (int64_t)queue->block.rows_left + 1));
	uint64_t first_ns = (uint64_t)queue->header.first_ns;
	int64_t shortest_step_ns = INT64_MAX, longest_step_ns = 0;
	size_t rows = 1;

	b->times_ns[0] = time_ns;
	for (; (int64_t)rows < most && time_ns <= limit_ns; rows++) {
		struct column ahead = times;
		int64_t next_ns = (int64_t)(first_ns + (uint64_t)column_next_integer(&ahead));

		if (ahead.data.bad || next_ns < time_ns || next_ns > limit_ns)
			break;
		times = ahead;
		shortest_step_ns = min_ns(shortest_step_ns, next_ns - time_ns);
		longest_step_ns = max_ns(longest_step_ns, next_ns - time_ns);
		b->times_ns[rows] = time_ns = next_ns;
	}
	queue->block.times = times;
	queue->block.rows_left -= rows - 1;
	queue->time_ns = time_ns;
	b->rows = rows;
	b->longest_step_ns = shortest_step_ns ? longest_step_ns : 0;
}

/* MERGE_NONE here means a member to skip. */
static enum time_merge_result give_readings(struct time_merge *o, struct merge_queue *queue,
					    int64_t until_ns, struct log_event *event)
{
	struct block_member *member = &queue->block.members.items[queue->member];
	struct row_batch *b = o->batch;
	enum time_merge_result result = MERGE_NONE;

	if (!b->rows)
		start_batch(o, queue, until_ns);
	member->is_skipped |= queue->header.last_ns < run_wanted_from_ns(o->run, member->stream);
	if (member->is_skipped) {
		b->row = b->rows;
	} else if (block_read(member, b->rows - b->row, b->room, &event->readings)) {
		o->width = member->width;
		o->losses = queue->header.losses;
		event->type = LOG_READING;
		event->time_ns = b->times_ns[b->row];
		event->readings.times_ns = &b->times_ns[b->row];
		event->readings.longest_step_ns = b->longest_step_ns;
		b->row += event->readings.count;
		result = MERGE_EVENT;
	} else {
		b->row = b->rows = 0;
		return drop_record(queue);
	}
	if (b->row == b->rows) {
		b->row = 0;
		o->must_advance = ++queue->member == queue->block.members.count;
		b->rows = o->must_advance ? 0 : b->rows;
	}
	return result;
}

enum time_merge_result time_merge_next(struct time_merge *o, int64_t until_ns, bool wants_progress,
				       struct log_event *event, struct error *err)
{
	if (!o->batch) {
		o->batch = xrealloc(NULL, 1, sizeof(*o->batch));
		o->batch->row = o->batch->rows = 0;
	}
	while (o->heap.count) {
		struct merge_queue *queue = o->heap.items[0];
		bool is_block = queue->header.type == RECORD_BLOCK;

		/* Advance only now, because the last event's strings pointed into the record. */
		if (o->must_advance || queue->finished) {
			o->must_advance = false;
			if (queue->finished || !entries_left(queue)) {
				if (next_record(o, queue, err) < 0)
					return MERGE_FAILED;
			} else if (!step(queue)) {
				return drop_record(queue);
			} else if (o->heap.count > 1) {
				heap_sink_top(o);
			}
			continue;
		}
		/* A label of the watermark's own time may still come, and launches follow it. */
		if (queue->time_ns + (queue->header.type == RECORD_LAUNCHES) > until_ns)
			break;
		event->time_ns = queue->time_ns;
		if (wants_progress && !o->batch->rows)
			return MERGE_PROGRESS;
		if (!queue->opened && !open_record(queue))
			return drop_record(queue);

		enum time_merge_result result = is_block ? give_readings(o, queue, until_ns, event)
							 : give_item(o, queue, event);
		if (result != MERGE_NONE)
			return result;
	}
	return MERGE_NONE;
}

void time_merge_clear(struct time_merge *o)
{
	for (size_t i = 0; i < o->heap.count; i++)
		queue_free(o->heap.items[i]);
	free(o->heap.items);
	free(o->queues_by_key.items);
	free(o->scratch.data);
	free(o->batch);
	free(o->incoming.members.items);
	free(o->stream_last_ns.items);
	free(o->sample.tags.items);
	free(o->sample.frames.items);
	*o = (struct time_merge){ 0 };
}
