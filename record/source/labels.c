/* Phases, ranges, counts, levels, results, tags and launches from the recorded programs. */
#include <errno.h>
#include <poll.h>

#include "common/run/visits.h"
#include "record/source/core/source_api.h"
#include "record/source/kernels/injection.h"
#include "record/source/kernels/kernels.h"
#include "record/source/label_inbox.h"
#include "record/source/label_values.h"
#include "record/source/perf.h"

#define MAX_EARLY_LABELS 4096
/* A program that outlives its run gets this long to deliver the run's last launches. */
#define LAST_LAUNCHES_NS (2 * NS_PER_S)
#define LAST_LAUNCHES_POLL_MS 10

struct labels {
	struct source source;
	struct label_inbox *inbox;
	struct label_values values;
	struct perf_source *events; /* may be NULL */
	struct kernels *kernels;    /* NULL without -K */
	bool has_ranges, is_over;
	unsigned trouble, noted_trouble;
	int64_t drain_ns; /* when the latest began */
	uint32_t track;	  /* the last one seen, and its text */
	char track_text[NUMBER_TEXT_SIZE];
	/* During a lead-in: the phase and the ranges that will be open at time zero. */
	bool has_begun;
	struct visits early;
};

/* Any process of the command can write a stamp, and one in the future would stretch the run. */
static int64_t run_time_ns(const struct labels *l, int64_t monotonic_ns)
{
	int64_t time_ns = max_ns(monotonic_ns, 0) - l->source.run->zero_ns;

	return time_ns <= l->drain_ns ? time_ns : min_ns(time_ns, source_now_ns(&l->source));
}

static void put_early(struct labels *l)
{
	for (struct visit *range = l->early.oldest; range; range = range->in[VISITS_ALL].newer)
		source_put_label(&l->source, &range->label);
	if (l->early.phase)
		source_put_label(&l->source, &l->early.phase->label);
	visits_clear(&l->early);
}

/* Ranges past the limit are left out. */
static void keep_early(struct labels *l, const struct label *label)
{
	visits_take(&l->early, label, NULL);
}

static bool is_early(const struct labels *l, const struct message_head *head)
{
	return !l->has_begun || head->time_ns < l->source.run->zero_ns;
}

static void take_label(struct labels *l, const struct message_head *head, enum label_kind kind,
		       const char *name)
{
	struct label label = {
		.kind = kind, .name = name, .track = l->track_text, .process = head->process
	};

	if (head->track != l->track || !*l->track_text)
		number_format(l->track_text, number_from_uint(head->track));
	l->track = head->track;
	l->has_ranges |= kind == LABEL_BEGIN;
	if (is_early(l, head)) {
		keep_early(l, &label);
		return;
	}
	label.time_ns = run_time_ns(l, head->time_ns);
	if (l->early.phase || l->early.oldest)
		put_early(l);
	source_put_label(&l->source, &label);
	if (head->word_count && l->events)
		perf_source_take(l->events, label.time_ns, (const uint64_t *)(head + 1),
				 head->word_count);
}

static void take(void *labels, const struct message_head *head, const char *name, const char *text)
{
	struct labels *l = labels;
	bool is_in_run = !is_early(l, head);

	if (l->is_over && head->kind != MESSAGE_LAUNCHES)
		return;
	if (is_in_run)
		l->trouble |= head->trouble;
	if (!*name)
		name = "(unnamed)";
	switch ((enum message_kind)head->kind) {
	case MESSAGE_PHASE:
		take_label(l, head, LABEL_PHASE, name);
		break;
	case MESSAGE_BEGIN:
		take_label(l, head, LABEL_BEGIN, name);
		break;
	case MESSAGE_END:
		take_label(l, head, LABEL_END, name);
		break;
	case MESSAGE_MARK:
		take_label(l, head, LABEL_BEGIN, name);
		take_label(l, head, LABEL_END, name);
		break;
	case MESSAGE_COUNT:
		if (is_in_run)
			label_values_count(&l->values, run_time_ns(l, head->time_ns), name,
					   head->value);
		break;
	case MESSAGE_LEVEL:
		if (is_in_run)
			label_values_level(&l->values, run_time_ns(l, head->time_ns), name,
					   head->value);
		break;
	case MESSAGE_RESULT:
		label_values_result(&l->values, name, head->value);
		break;
	case MESSAGE_TAG:
		label_values_tag(&l->values, name, text);
		break;
	case MESSAGE_LAUNCHES:
		if (l->kernels)
			kernels_take(l->kernels, head);
		break;
	case MESSAGE_HELLO:
	case MESSAGE_WAKE:
		break;
	}
}

static const struct perf_group *share(void *labels, size_t *group_count)
{
	struct labels *l = labels;

	*group_count = 0;
	return l->events ? perf_source_share(l->events, group_count) : NULL;
}

static void warn(void *labels, const char *text)
{
	source_warn(&((struct labels *)labels)->source, "%s", text);
}

static void note_trouble(struct labels *l)
{
	struct source *src = &l->source;
	unsigned fresh = l->trouble & ~l->noted_trouble;

	l->noted_trouble |= fresh;
	if (fresh & TROUBLE_TEXT_CUT)
		source_warn(src, "names of labels were cut to the limit of %d bytes",
			    LABEL_MAX_TEXT - 2);
	if (fresh & TROUBLE_TOO_FAST)
		source_warn(src,
			    "labels came faster than %d a second, so events were read at only some "
			    "of them; the counts between those are estimates",
			    LABEL_READ_RATE);
	if (fresh & TROUBLE_WAITED)
		source_warn(src, "the program had to wait for the recorder to take its labels");
}

/* Release 1.0's library does not count what it loses. */
static void note_loss(struct source *src, int64_t now_ns, uint64_t count, const char *text)
{
	source_set_show_warning(src->slot->set, text);
	log_put_note(src->run->log, &(struct note){ now_ns, NOTE_WARNING, count, text });
}

static void take_losses(struct labels *l, const struct inbox_news *news, int64_t now_ns)
{
	struct source *src = &l->source;

	if (news->first_lost_ns)
		source_put_label(src,
				 &(struct label){ .time_ns = run_time_ns(l, news->first_lost_ns),
						  .kind = LABEL_LOST,
						  .name = PHASE_UNKNOWN });
	if (news->first_lost_ns || news->lost[LOST_LABELS])
		note_loss(src, now_ns, news->lost[LOST_LABELS],
			  "labels were lost while the recorder was held up");
	if (news->lost[LOST_VALUES] || news->trouble & TROUBLE_LOST_VALUES) {
		label_values_mark_loss(&l->values, now_ns);
		note_loss(
			src, now_ns, news->lost[LOST_VALUES],
			"levels, counts, results or tags were lost while the recorder was held up");
	}
}

static void labels_idle(struct source *src)
{
	struct labels *l = (struct labels *)src;

	if (label_inbox_drain(l->inbox, clock_ns(CLOCK_MONOTONIC)).first_lost_ns)
		keep_early(l, &(struct label){
				      .kind = LABEL_PHASE, .name = PHASE_UNKNOWN, .track = "0" });
}

static void labels_begin(struct source *src)
{
	struct labels *l = (struct labels *)src;

	l->has_begun = true;
	if (l->kernels)
		kernels_begin(l->kernels);
}

static int64_t labels_drain(struct source *src, int64_t now_ns)
{
	struct labels *l = (struct labels *)src;

	l->drain_ns = now_ns;

	struct inbox_news news = label_inbox_drain(l->inbox, src->run->zero_ns + now_ns);
	int64_t complete_ns = news.complete_ns - src->run->zero_ns;

	if (news.asks_for_read)
		source_read_at_label(src);
	put_early(l);
	take_losses(l, &news, now_ns);
	l->trouble |= news.trouble;
	note_trouble(l);
	label_values_flush(&l->values, now_ns);
	if (l->events)
		perf_source_settle(l->events, complete_ns);
	if (!l->kernels)
		return complete_ns;
	return min_ns(complete_ns, kernels_drain(l->kernels, news.lost[LOST_LAUNCHES], now_ns));
}

static void await_last_launches(struct labels *l, int64_t end_ns)
{
	int64_t until_ns = clock_ns(CLOCK_MONOTONIC) + LAST_LAUNCHES_NS;

	l->is_over = true;
	while (kernels_are_awaited(l->kernels, end_ns) && clock_ns(CLOCK_MONOTONIC) < until_ns) {
		poll(&(struct pollfd){ l->source.wake_fd, POLLIN, 0 }, 1, LAST_LAUNCHES_POLL_MS);

		struct inbox_news news = label_inbox_drain(l->inbox, clock_ns(CLOCK_MONOTONIC));
		kernels_drain(l->kernels, news.lost[LOST_LAUNCHES], end_ns);
	}
}

static void labels_cut(struct source *src)
{
	label_values_end_log(&((struct labels *)src)->values);
}

static void labels_end(struct source *src, int64_t end_ns)
{
	struct labels *l = (struct labels *)src;

	label_values_end_log(&l->values);
	if (l->kernels) {
		await_last_launches(l, end_ns);
		kernels_end(l->kernels, end_ns);
	} else if (src->setup->nvtx && !l->has_ranges) {
		source_warn(src, "no process made an NVTX range; NVTX_DISABLE turns off Python's");
	}
}

static void labels_detach(struct source *src)
{
	struct labels *l = (struct labels *)src;

	label_inbox_end_run(l->inbox);
	label_values_end_run(&l->values);
	if (l->kernels)
		kernels_detach(l->kernels);
	visits_clear(&l->early);
	l->trouble = l->noted_trouble = 0;
	l->has_begun = l->has_ranges = l->is_over = false;
	l->drain_ns = 0;
}

static void labels_close(struct source *src)
{
	struct labels *l = (struct labels *)src;

	label_inbox_close(l->inbox);
	label_values_free(&l->values);
	kernels_free(l->kernels);
	visits_clear(&l->early);
	free(l);
}

source_open_fn labels_open;
int labels_open(struct setup *setup, struct error *err)
{
	static const struct source_ops ops = { .name = "labels",
					       .idle = labels_idle,
					       .begin = labels_begin,
					       .drain = labels_drain,
					       .cut = labels_cut,
					       .end = labels_end,
					       .detach = labels_detach,
					       .close = labels_close };

	if (!setup->takes_labels || setup->listing)
		return 0;
	if (injection_set_environment(setup, err) < 0)
		return -1;

	struct labels *l = xcalloc(1, sizeof(*l));
	l->events = perf_source_of_processes(setup);
	l->inbox = label_inbox_open(&(struct inbox_handlers){
		l, take, share, warn, l->events != NULL, setup_reads_at_labels(setup) });
	if (!l->inbox) {
		setup_warn(setup, "labels will not be recorded: cannot open a socket: %s",
			   strerror(errno));
		free(l);
		return 0;
	}
	setup_add_source(setup, &l->source, &ops);
	l->source.period_ns = 0;
	l->source.wake_fd = label_inbox_fd(l->inbox);
	l->early.max_open = MAX_EARLY_LABELS;
	l->values.src = &l->source;
	l->kernels = setup->kernels ? kernels_new(&l->source) : NULL;

	AUTO_FREE char *address = label_inbox_address(l->inbox);
	setup_set_environment(setup, LABEL_VARIABLE, address);
	return 0;
}
