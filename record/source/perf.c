/* perf events: one source for those that count the recorded processes, one for the machine's. */
#include "record/source/perf.h"

#include <errno.h>
#include <string.h>

#include "record/source/perf_list.h"
#include "record/source/perf_streams.h"
#include "record/source/threads.h"

#define ATTACH_TRIES 5

struct held_read {
	int64_t time_ns;
	uint64_t words[];
};

struct perf_source {
	struct source source;
	bool counts_processes;
	struct perf_events events;
	struct perf_streams *streams;
	struct perf_count *counts;

	/* Of the run. */
	struct perf_counters *counters;
	const struct perf_group *groups;
	size_t group_count, word_count;
	uint64_t *words;
	bool is_shared;
	ARRAY(struct held_read *) held;
	int64_t settled_ns;
};

static bool has_new_thread(struct source *src, const struct pid_list *known)
{
	struct pid_list now = threads_of_target(src);
	bool found = false;

	/* Both lists have the same order, and new threads come last in their process. */
	for (size_t i = 0, at = 0; i < now.pids.count && !found; i++) {
		while (at < known->pids.count && known->pids.items[at] != now.pids.items[i])
			at++;
		found = at == known->pids.count;
	}
	free(now.pids.items);
	return found;
}

/* A thread that starts while the events are being opened may get none of them, or only some. */
static void attach_to_running(struct perf_source *p, struct error *err)
{
	for (int tries = 1;; tries++) {
		struct pid_list threads = threads_of_target(&p->source);
		struct perf_target target = { .threads = threads.pids.items,
					      .thread_count = threads.pids.count,
					      .inherit = true };

		p->counters = perf_counters_open(&p->events, &target, err);
		bool again =
			p->counters && tries < ATTACH_TRIES && has_new_thread(&p->source, &threads);
		free(threads.pids.items);
		if (!again)
			return;
		perf_counters_close(p->counters);
	}
}

static int perf_attach(struct source *src, struct error *err)
{
	struct perf_source *p = (struct perf_source *)src;
	const struct perf_target target = { .threads = &src->run->pid,
					    .thread_count = p->counts_processes,
					    .inherit = true,
					    .enable_on_exec = src->run->starts_at_exec };

	if (p->counts_processes && src->setup->target == TARGET_PID)
		attach_to_running(p, err);
	else
		p->counters = perf_counters_open(&p->events, &target, err);
	if (!p->counters)
		return -1;
	p->groups = perf_counters_groups(p->counters, &p->group_count);
	p->word_count = perf_groups_words(p->groups, p->group_count);
	p->words = xcalloc(p->word_count, sizeof(*p->words));
	p->is_shared = false;
	p->settled_ns = 0;
	return 0;
}

static void perf_begin(struct source *src)
{
	struct perf_source *p = (struct perf_source *)src;

	if (perf_counters_enable(p->counters) < 0)
		source_warn(src, "cannot start the perf events: %s", strerror(errno));
	perf_streams_begin(p->streams);
}

static void put_read(struct perf_source *p, int64_t time_ns, const uint64_t *words)
{
	perf_counters_decode(p->counters, words, p->counts);
	perf_streams_put(p->streams, time_ns, p->counts);
	p->settled_ns = time_ns;
}

void perf_source_take(struct perf_source *p, int64_t time_ns, const uint64_t *words,
		      size_t word_count)
{
	/* A read whose time is settled is dropped. The next read includes its counts. */
	if (time_ns < p->settled_ns || word_count != p->word_count)
		return;

	struct held_read *read = xcalloc(1, sizeof(*read) + word_count * sizeof(*words));
	read->time_ns = time_ns;
	memcpy(read->words, words, word_count * sizeof(*words));
	*ARRAY_ADD(p->held) = read;
}

/* The stamp follows the read, as at a label: see perf_streams_put(). */
static void perf_read(struct source *src, int64_t now_ns)
{
	struct perf_source *p = (struct perf_source *)src;

	perf_groups_read(p->groups, p->group_count, p->words);
	now_ns = source_now_ns(src);
	if (p->is_shared)
		perf_source_take(p, now_ns, p->words, p->word_count);
	else
		put_read(p, now_ns, p->words);
}

static int compare_reads(const void *left, const void *right)
{
	const struct held_read *a = *(struct held_read *const *)left;
	const struct held_read *b = *(struct held_read *const *)right;

	return COMPARE(a->time_ns, b->time_ns);
}

void perf_source_settle(struct perf_source *p, int64_t until_ns)
{
	size_t kept = 0;

	ARRAY_SORT(p->held, compare_reads);
	for (size_t i = 0; i < p->held.count; i++) {
		struct held_read *read = p->held.items[i];

		if (read->time_ns >= until_ns) {
			p->held.items[kept++] = read;
			continue;
		}
		put_read(p, read->time_ns, read->words);
		free(read);
	}
	p->held.count = kept;
	p->settled_ns = max_ns(p->settled_ns, until_ns);
}

const struct perf_group *perf_source_share(struct perf_source *p, size_t *group_count)
{
	p->is_shared = true;
	*group_count = p->group_count;
	return p->groups;
}

static void perf_end(struct source *src, int64_t end_ns)
{
	(void)end_ns;
	perf_source_settle((struct perf_source *)src, INT64_MAX);
}

static void perf_detach(struct source *src)
{
	struct perf_source *p = (struct perf_source *)src;

	while (p->held.count)
		free(p->held.items[--p->held.count]);
	perf_counters_close(p->counters);
	free(p->words);
}

static void perf_close(struct source *src)
{
	struct perf_source *p = (struct perf_source *)src;

	perf_streams_free(p->streams);
	perf_events_clear(&p->events);
	free(p->counts);
	free(p->held.items);
	free(p);
}

static const struct source_ops ops = {
	.name = "perf events",
	.attach = perf_attach,
	.begin = perf_begin,
	.read = perf_read,
	.end = perf_end,
	.detach = perf_detach,
	.close = perf_close,
};

struct perf_source *perf_source_of_processes(const struct setup *setup)
{
	struct perf_source *first = (struct perf_source *)setup_find_source(setup, &ops);

	return first && first->counts_processes ? first : NULL;
}

/* Takes over the events. Opening them on ourselves first finds errors, and the names that gain
 * ":u". */
static int add_source(struct setup *setup, struct perf_events *events, bool counts_processes,
		      struct error *err)
{
	const struct perf_target trial = { .threads = &(pid_t){ 0 },
					   .thread_count = counts_processes };

	if (!events->count)
		return 0;

	struct perf_counters *counters = perf_counters_open(events, &trial, err);
	if (!counters)
		return -1;
	perf_counters_close(counters);

	struct perf_source *p = xcalloc(1, sizeof(*p));
	setup_add_source(setup, &p->source, &ops);
	p->counts_processes = counts_processes;
	p->events = *events;
	*events = (struct perf_events){ 0 };
	p->counts = xcalloc(p->events.count, sizeof(*p->counts));
	p->streams = perf_streams_new(setup, &p->source, &p->events, counts_processes);
	return 0;
}

static int take_request(const struct setup *setup, const char *text,
			struct perf_events *of_processes, struct perf_events *of_machine,
			struct error *err)
{
	struct perf_events item = { 0 };
	bool is_of_machine = setup->whole_machine;

	if (perf_events_parse(&item, setup->root_fd, text, err) < 0)
		return -1;
	for (size_t i = 0; i < item.count; i++)
		is_of_machine |= item.items[i].encodings[0].pmu.scope == PERF_SCOPE_DEVICE;
	perf_events_clear(&item);
	return perf_events_parse(is_of_machine ? of_machine : of_processes, setup->root_fd, text,
				 err);
}

source_open_fn perf_open;
int perf_open(struct setup *setup, struct error *err)
{
	struct perf_events of_processes = { 0 }, of_machine = { 0 };
	int rc = 0;

	if (setup->listing) {
		perf_list(setup);
		return 0;
	}
	for (size_t i = 0; i < setup->requests.count && rc == 0; i++) {
		struct request *request = &setup->requests.items[i];

		if (request->met || !perf_item_is_event(setup->root_fd, request->text))
			continue;
		request->met = true;
		rc = take_request(setup, request->text, &of_processes, &of_machine, err);
	}
	if (rc == 0)
		rc = add_source(setup, &of_processes, true, err);
	if (rc == 0)
		rc = add_source(setup, &of_machine, false, err);
	perf_events_clear(&of_processes);
	perf_events_clear(&of_machine);
	return rc;
}
