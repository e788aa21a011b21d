#include "common/log/order.h"

#include "common/base/clock.h"
#include "common/base/spool.h"
#include "common/log/list.h"

#define FIRST_STREAM_KEY 64 /* above every record type */
#define LANES_TRIED 8
#define MAX_LANES (1u << 18)
#define MAX_RECORD_BYTES (1u << 30)

/* Before each record's body in a lane. */
struct ticket {
	enum record_type type;
	uint32_t losses;
	uint64_t arrival;
	int64_t first_ns, last_ns;
};

struct lane {
	/* The current record, and the time of its next row or item. */
	int64_t time_ns;
	struct ticket ticket;
	struct bytes record;
	bool opened, finished;
	struct block_reader block;
	size_t member;
	struct list_reader list;
	struct item_decoder item;

	struct spool queue;
	int64_t last_ns; /* of all that it holds */
	size_t key;
	struct lane *older, *newer; /* with the same key */
};

static bool is_before(const struct lane *a, const struct lane *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns
					: a->ticket.arrival < b->ticket.arrival;
}

static void heap_add(struct order *o, struct lane *lane)
{
	size_t at = o->heap.count;

	*ARRAY_ADD(o->heap) = lane;
	for (; at && is_before(lane, o->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
		o->heap.items[at] = o->heap.items[(at - 1) / 2];
	o->heap.items[at] = lane;
}

static void heap_sink_top(struct order *o)
{
	struct lane **heap = o->heap.items, *lane = heap[0];
	size_t at = 0;

	for (size_t child; (child = at * 2 + 1) < o->heap.count; at = child) {
		child += child + 1 < o->heap.count && is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], lane))
			break;
		heap[at] = heap[child];
	}
	heap[at] = lane;
}

static void lane_free(struct lane *lane)
{
	spool_clear(&lane->queue);
	free(lane->record.data);
	free(lane->block.members.items);
	free(lane->list.strings.items);
	free(lane);
}

static void remove_top(struct order *o)
{
	struct lane *lane = o->heap.items[0];

	*(lane->newer ? &lane->newer->older : &o->lanes_by_key.items[lane->key]) = lane->older;
	if (lane->older)
		lane->older->newer = lane->newer;
	o->record_bytes -= lane->record.capacity;
	o->heap.items[0] = o->heap.items[--o->heap.count];
	lane_free(lane);
	if (o->heap.count)
		heap_sink_top(o);
}

static void start_record(struct lane *lane)
{
	memcpy(&lane->ticket, lane->record.data, sizeof(lane->ticket));
	lane->time_ns = lane->ticket.first_ns;
	lane->opened = lane->finished = false;
}

static size_t key_of(const struct timed_record *record)
{
	struct cursor body = record->body;

	if (record->type != RECORD_BLOCK)
		return record->type;
	cursor_uint(&body);
	cursor_uint(&body);
	cursor_sized(&body);
	return FIRST_STREAM_KEY + cursor_bounded(&body, LOG_MAX_STREAMS - 1);
}

int order_add(struct order *o, const struct timed_record *record, struct error *err)
{
	struct ticket ticket = { record->type, record->losses, o->records++, record->first_ns,
				 record->last_ns };
	size_t key = key_of(record);

	o->scratch.size = 0;
	bytes_add(&o->scratch, &ticket, sizeof(ticket));
	bytes_add(&o->scratch, record->body.at, cursor_left(&record->body));

	ARRAY_RESERVE(o->lanes_by_key, key + 1);
	struct lane **newest = &o->lanes_by_key.items[key], *lane = *newest;
	for (int tried = 0; lane && tried < LANES_TRIED; lane = lane->older, tried++) {
		if (lane->last_ns > record->first_ns)
			continue;
		lane->last_ns = record->last_ns;
		return spool_push(&lane->queue, o->scratch.data, o->scratch.size, err);
	}

	if (o->heap.count == MAX_LANES || o->record_bytes > MAX_RECORD_BYTES)
		return error_set(err, STATUS_FAILED,
				 "over the limit of 1 GiB, or %u records, out of time order",
				 MAX_LANES);
	lane = xcalloc(1, sizeof(*lane));
	bytes_add(&lane->record, o->scratch.data, o->scratch.size);
	o->record_bytes += lane->record.capacity;
	start_record(lane);
	lane->last_ns = record->last_ns;
	lane->key = key;
	lane->older = *newest;
	if (*newest)
		(*newest)->newer = lane;
	*newest = lane;
	heap_add(o, lane);
	return 0;
}

/* Moves to the next row or item. False if it is malformed. */
static bool step(struct lane *lane)
{
	uint64_t time_ns;
	bool bad;

	if (lane->ticket.type == RECORD_BLOCK) {
		lane->block.rows_left--;
		lane->member = 0;
		time_ns = (uint64_t)lane->ticket.first_ns +
			  (uint64_t)column_next_integer(&lane->block.times);
		bad = lane->block.times.data.bad;
	} else {
		time_ns = (uint64_t)(lane->time_ns + list_read(&lane->list, &lane->item));
		bad = lane->list.items.bad;
	}
	if (bad || time_ns < (uint64_t)lane->time_ns || time_ns > (uint64_t)lane->ticket.last_ns)
		return false;
	lane->time_ns = (int64_t)time_ns;
	return true;
}

static bool open_record(struct lane *lane)
{
	struct cursor body = cursor_over(lane->record.data + sizeof(lane->ticket),
					 lane->record.size - sizeof(lane->ticket));

	lane->opened = true;
	if (lane->ticket.type == RECORD_BLOCK ? !block_open(&lane->block, body)
					      : !list_open(&lane->list, body))
		return false;
	return step(lane) && lane->time_ns == lane->ticket.first_ns;
}

static int next_record(struct order *o, struct lane *lane, struct error *err)
{
	o->record_bytes -= lane->record.capacity;
	int got = spool_pop(&lane->queue, &lane->record, err);
	o->record_bytes += lane->record.capacity;
	if (got > 0) {
		start_record(lane);
		heap_sink_top(o);
	} else if (!got) {
		remove_top(o);
	}
	return got;
}

static enum order_result drop_record(struct lane *lane)
{
	lane->finished = true;
	return ORDER_MALFORMED;
}

/* ORDER_NONE here means an item to skip. */
static enum order_result give_item(struct order *o, struct lane *lane, struct log_event *event)
{
	struct item_decoder *d = &lane->item;

	o->must_advance = true;
	switch (lane->ticket.type) {
	case RECORD_LABELS:
		event->type = LOG_LABEL;
		event->label.time_ns = lane->time_ns;
		if (decode_label(d, &event->label))
			break;
		o->met_unknown = true;
		return ORDER_NONE;
	case RECORD_NOTES:
		event->type = LOG_NOTE;
		event->note.time_ns = lane->time_ns;
		decode_note(d, &event->note);
		break;
	case RECORD_CLOCKS:
		event->type = LOG_CLOCKS;
		event->clocks.time_ns = lane->time_ns;
		decode_clocks(&d->item, &event->clocks);
		break;
	case RECORD_SAMPLES:
		event->type = LOG_SAMPLE;
		event->sample.time_ns = lane->time_ns;
		decode_sample(d, &event->sample, &o->sample);
		break;
	case RECORD_BLOCK:
	case RECORD_LATEST_PHASE:
	case RECORD_WATERMARK:
	case RECORD_END:
	CASE_DEFINITION_RECORDS:
		return drop_record(lane);
	}
	return d->item.bad ? drop_record(lane) : ORDER_EVENT;
}

static enum order_result give_reading(struct order *o, struct lane *lane, struct log_event *event)
{
	struct block_member *member = &lane->block.members.items[lane->member];

	o->width = member->width;
	o->losses = lane->ticket.losses;
	event->type = LOG_READING;
	event->reading.time_ns = event->time_ns;
	event->following.count = 0;
	return block_read(member, &event->reading) ? ORDER_EVENT : drop_record(lane);
}

/* Takes the rows that are before every other lane's next. A malformed row is left for step(). */
static void start_batch(struct order *o, struct lane *lane, int64_t until_ns)
{
	struct batch *b = o->batch;

	for (size_t i = 1; i <= 2 && i < o->heap.count; i++)
		until_ns = min_ns(until_ns, o->heap.items[i]->time_ns - 1);
	until_ns = min_ns(until_ns, lane->ticket.last_ns);
	b->times_ns[0] = lane->time_ns;
	for (b->rows = 1, b->row = 0; b->rows < BATCH_ROWS && lane->block.rows_left; b->rows++) {
		struct column times = lane->block.times;
		uint64_t time_ns =
			(uint64_t)lane->ticket.first_ns + (uint64_t)column_next_integer(&times);

		if (times.data.bad || time_ns < (uint64_t)lane->time_ns ||
		    time_ns > LOG_MAX_TIME_NS || (int64_t)time_ns > until_ns)
			break;
		lane->block.times = times;
		lane->block.rows_left--;
		lane->time_ns = b->times_ns[b->rows] = (int64_t)time_ns;
	}
}

/* Moves past `count` readings of the current member. */
static void pass_readings(struct order *o, struct lane *lane, int count)
{
	struct batch *b = o->batch;

	if (b && (b->row += count) < b->rows && !lane->finished)
		return;
	o->must_advance = ++lane->member == lane->block.members.count || lane->finished;
	if (b) {
		b->row = 0;
		b->rows = o->must_advance ? 0 : b->rows;
	}
}

void order_add_following(struct order *o, struct log_event *event)
{
	struct batch *b = o->batch;

	if (!order_is_in_batch(o) || !b->row)
		return;

	struct lane *lane = o->heap.items[0];
	struct block_member *member = &lane->block.members.items[lane->member];
	int count = block_read_plain(member, b->digits, b->rows - b->row);
	/* If it is malformed, the next reading says so. */
	if (count <= 0)
		return;
	event->following = (struct plain_readings){ (size_t)count, &b->times_ns[b->row], b->digits,
						    member->columns[0].exp };
	pass_readings(o, lane, count);
}

static enum order_result give_from_block(struct order *o, struct lane *lane, int64_t until_ns,
					 struct log_event *event)
{
	if (o->batch && !o->batch->rows)
		start_batch(o, lane, until_ns);
	if (o->batch)
		event->time_ns = o->batch->times_ns[o->batch->row];

	enum order_result result = give_reading(o, lane, event);
	pass_readings(o, lane, 1);
	return result;
}

enum order_result order_next(struct order *o, int64_t until_ns, struct log_event *event,
			     struct error *err)
{
	while (o->heap.count) {
		struct lane *lane = o->heap.items[0];
		bool is_block = lane->ticket.type == RECORD_BLOCK;

		/* Not sooner, because the last event's strings lay in the record. */
		if (o->must_advance || lane->finished) {
			o->must_advance = false;
			if (lane->finished ||
			    !(is_block ? lane->block.rows_left : lane->list.items_left)) {
				if (next_record(o, lane, err) < 0)
					return ORDER_FAILED;
			} else if (!step(lane)) {
				return drop_record(lane);
			} else if (o->heap.count > 1) {
				heap_sink_top(o);
			}
			continue;
		}
		if (lane->time_ns > until_ns)
			break;
		if (!lane->opened && !open_record(lane))
			return drop_record(lane);

		event->time_ns = lane->time_ns;
		enum order_result result = is_block ? give_from_block(o, lane, until_ns, event)
						    : give_item(o, lane, event);
		if (result != ORDER_NONE)
			return result;
	}
	return ORDER_NONE;
}

void order_clear(struct order *o)
{
	for (size_t i = 0; i < o->heap.count; i++)
		lane_free(o->heap.items[i]);
	free(o->heap.items);
	free(o->lanes_by_key.items);
	free(o->scratch.data);
	free(o->batch);
	free(o->sample.tags.items);
	free(o->sample.frames.items);
	*o = (struct order){ 0 };
}
