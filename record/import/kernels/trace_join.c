#include "record/import/kernels/trace_join.h"

#define NEAR 3

/* Launches, sorted by some key and then by time. */
struct index {
	struct entry {
		uint64_t key;
		int64_t time_ns;
		struct trace_launch *launch;
	} * entries;
	size_t count;
	size_t latest; /* what seek() gave last */
};

struct candidate {
	uint64_t length_ns;
	uint32_t name, arrival;
};

struct join {
	struct trace *trace;
	struct index by_call_id, by_op_id, by_thread;
	bool mixes_processes;
	/* A segment tree over by_thread. A node has the innermost operator so far that spans all
	 * the calls below it, so an operator costs the same however many launches it made. */
	struct candidate *tree;
	uint32_t ops_taken;
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->time_ns, b->time_ns);
}

/* `fill` sets an entry's key and time, or returns false to leave the launch out. */
static struct index make_index(const struct trace *t, bool (*fill)(struct entry *))
{
	struct index index = { .entries = xcalloc(t->launches.count + 1, sizeof(struct entry)) };

	for (size_t i = 0; i < t->launches.count; i++) {
		index.entries[index.count].launch = &t->launches.items[i];
		index.count += fill(&index.entries[index.count]);
	}
	qsort(index.entries, index.count, sizeof(struct entry), compare_entries);
	return index;
}

/* The position of the first entry that is not before this key and time. */
static size_t seek(struct index *index, uint64_t key, int64_t time_ns)
{
	struct entry wanted = { key, time_ns, NULL };
	size_t low = 0, high = index->count, near = index->latest;

	/* A file is mostly in order, so the answer is usually the last one or just after it. */
	if (near && compare_entries(&index->entries[near - 1], &wanted) < 0)
		low = near;
	if (near + NEAR < high && compare_entries(&index->entries[near + NEAR], &wanted) >= 0)
		high = near + NEAR;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_entries(&index->entries[middle], &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	index->latest = low;
	return low;
}

/* NULL unless the entry there has this key. */
static struct trace_launch *launch_at(const struct index *index, size_t at, uint64_t key)
{
	return at < index->count && index->entries[at].key == key ? index->entries[at].launch
								  : NULL;
}

static uint64_t pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

static bool has_call(const struct trace_launch *launch)
{
	return launch->call_ns != TRACE_NO_TIME;
}

static int for_each_span(struct span_spool *s, struct join *j,
			 void (*take)(struct join *, const struct trace_span *), struct error *err)
{
	struct bytes batch = { 0 };
	int got;

	while ((got = spool_pop(&s->batches, &batch, err)) > 0)
		for (size_t at = 0; at < batch.size; at += sizeof(struct trace_span))
			take(j, (const void *)(batch.data + at));
	for (size_t i = 0; i < s->batch.count; i++)
		take(j, &s->batch.items[i]);
	free(batch.data);
	return got;
}

static bool key_by_call_id(struct entry *e)
{
	e->key = pair(e->launch->caller.process, e->launch->call_id);
	e->time_ns = e->launch->start_ns;
	return e->launch->call_id;
}

/*
 * An id can be used again, so a call goes to the next launch with its id. If there is none, the
 * GPU's clock may be behind the host's, and it goes to the last.
 */
static bool offer_call(struct join *j, const struct trace_span *call, uint64_t key)
{
	size_t at = seek(&j->by_call_id, key, call->start_ns);
	struct trace_launch *next = launch_at(&j->by_call_id, at, key);
	struct trace_launch *launch = next ? next : launch_at(&j->by_call_id, at - 1, key);

	if (!launch)
		return false;
	j->mixes_processes |= has_call(launch) && launch->caller.process != call->thread.process;
	if (!has_call(launch) ||
	    (next && (call->start_ns > launch->call_ns || launch->call_ns > launch->start_ns))) {
		launch->call_ns = call->start_ns;
		launch->caller = call->thread;
	}
	return true;
}

static void take_call(struct join *j, const struct trace_span *call)
{
	/* PyTorch does not say which process a launch is from. */
	if (!offer_call(j, call, pair(call->thread.process, call->id)))
		offer_call(j, call, pair(0, call->id));
}

static void share_call(const struct entry *from, const struct entry *to)
{
	if (from->key == to->key && has_call(from->launch) && !has_call(to->launch)) {
		to->launch->call_ns = from->launch->call_ns;
		to->launch->caller = from->launch->caller;
	}
}

static int join_calls(struct join *j, struct error *err)
{
	j->by_call_id = make_index(j->trace, key_by_call_id);

	AUTO_FREE struct entry *entries = j->by_call_id.entries;
	if (for_each_span(&j->trace->calls, j, take_call, err) < 0)
		return -1;
	/* All the launches of a graph's replay have one call. */
	for (size_t i = 1; i < j->by_call_id.count; i++)
		share_call(&entries[i - 1], &entries[i]);
	for (size_t i = j->by_call_id.count; i > 1; i--)
		share_call(&entries[i - 1], &entries[i - 2]);
	if (j->mixes_processes)
		import_warn(j->trace->im, 0,
			    "its processes use the same ids, so a launch may be put in the wrong "
			    "one's ranges; give each process's own trace");
	return 0;
}

static bool key_by_op_id(struct entry *e)
{
	e->key = e->launch->op_id;
	e->time_ns = has_call(e->launch) ? e->launch->call_ns : INT64_MAX;
	return e->launch->op_id;
}

static bool key_by_thread(struct entry *e)
{
	e->key = pair(e->launch->caller.process, e->launch->caller.thread);
	e->time_ns = e->launch->call_ns;
	return has_call(e->launch);
}

/* Of two operators that span one call, the shorter is inside; if they tie, the later in the file.
 */
static void keep_inner(struct candidate *kept, struct candidate other)
{
	if (other.name && (!kept->name || other.length_ns < kept->length_ns ||
			   (other.length_ns == kept->length_ns && other.arrival > kept->arrival)))
		*kept = other;
}

static void give_op_from(struct join *j, const struct trace_span *op, int64_t from_ns,
			 int64_t to_ns)
{
	struct index *index = &j->by_op_id;
	struct trace_launch *launch;

	for (size_t at = seek(index, op->id, from_ns);
	     (launch = launch_at(index, at, op->id)) && !launch->op &&
	     index->entries[at].time_ns <= to_ns;
	     at++)
		launch->op = op->name;
}

static void take_op(struct join *j, const struct trace_span *op)
{
	uint64_t thread = pair(op->thread.process, op->thread.thread);
	size_t count = j->by_thread.count, low = seek(&j->by_thread, thread, op->start_ns);

	/* Most operators launch nothing. */
	if (launch_at(&j->by_thread, low, thread) &&
	    j->by_thread.entries[low].time_ns < op->end_ns) {
		struct candidate candidate = { (uint64_t)op->end_ns - (uint64_t)op->start_ns,
					       op->name, j->ops_taken++ };
		size_t high = seek(&j->by_thread, thread, op->end_ns);

		for (low += count, high += count; low < high; low /= 2, high /= 2) {
			if (low % 2)
				keep_inner(&j->tree[low++], candidate);
			if (high % 2)
				keep_inner(&j->tree[--high], candidate);
		}
	}
	if (op->id && launch_at(&j->by_op_id, seek(&j->by_op_id, op->id, op->start_ns), op->id)) {
		give_op_from(j, op, op->start_ns, op->end_ns);
		give_op_from(j, op, INT64_MAX, INT64_MAX);
	}
}

/* A launch's operator is the one that its id names, or else the innermost one around its call. */
static int join_ops(struct join *j, struct error *err)
{
	j->by_op_id = make_index(j->trace, key_by_op_id);
	j->by_thread = make_index(j->trace, key_by_thread);

	size_t count = j->by_thread.count;
	j->tree = xcalloc(2 * count + 1, sizeof(*j->tree));

	int rc = for_each_span(&j->trace->ops, j, take_op, err);
	for (size_t node = 2; node < 2 * count; node++)
		keep_inner(&j->tree[node], j->tree[node / 2]);
	for (size_t i = 0; i < count; i++)
		if (!j->by_thread.entries[i].launch->op)
			j->by_thread.entries[i].launch->op = j->tree[count + i].name;
	free(j->tree);
	free(j->by_op_id.entries);
	free(j->by_thread.entries);
	return rc;
}

/* A launch with no call still belongs to the ranges of its process, if only one has ranges. */
static void assume_process(struct trace *t)
{
	for (size_t i = 1; i < t->ranges.count; i++)
		if (t->ranges.items[i].thread.process != t->ranges.items->thread.process)
			return;
	for (size_t i = 0; t->ranges.count && i < t->launches.count; i++)
		if (!t->launches.items[i].caller.process)
			t->launches.items[i].caller.process = t->ranges.items->thread.process;
}

int trace_join(struct trace *t, struct error *err)
{
	struct join j = { .trace = t };

	/* A batch has memory once it has had a span. */
	if ((t->calls.batch.items && join_calls(&j, err) < 0) ||
	    (t->ops.batch.items && join_ops(&j, err) < 0))
		return -1;
	assume_process(t);
	return 0;
}
