#include "record/source/core/budget.h"

#include "common/base/duration.h"
#include "record/source/core/source_api.h"

/* A call may take 0.5% of the time. */
#define PERIOD_PER_COST 200

/* The median of the latest calls, so that one which was preempted changes nothing. */
static int64_t typical_cost_ns(const struct budget *b)
{
	int64_t median_ns = INT64_MAX;

	for (size_t i = 0; i < BUDGET_CALLS; i++) {
		size_t no_greater = 0;

		for (size_t k = 0; k < BUDGET_CALLS; k++)
			no_greater += b->costs_ns[k] <= b->costs_ns[i];
		if (no_greater > BUDGET_CALLS / 2)
			median_ns = min_ns(median_ns, b->costs_ns[i]);
	}
	return median_ns;
}

static int64_t period_for(const struct budget *b, int64_t cost_ns)
{
	int64_t least_ns = b->is_named ? cost_ns + cost_ns / 4 : cost_ns * PERIOD_PER_COST;

	if (cost_ns > BUDGET_COSTLY_NS)
		least_ns = max_ns(least_ns, b->update_ns);
	if (b->longest_ns)
		least_ns = min_ns(least_ns, b->longest_ns);
	return round_up_ns(least_ns, b->interval_ns);
}

void budget_open(struct budget *b, struct source *src, int first_stream, int64_t cost_ns)
{
	struct source_slot *f = src->slot;

	b->src = src;
	b->first_stream = first_stream == STREAM_UNWANTED ? f->streams.count : (size_t)first_stream;
	b->end_stream = f->streams.count;
	for (size_t i = 0; i < BUDGET_CALLS; i++)
		b->costs_ns[i] = cost_ns;
	for (size_t i = b->first_stream; i < b->end_stream; i++) {
		b->is_named |= f->streams.items[i].is_named;
		b->update_ns = f->streams.items[i].stream.update_ns;
	}
	b->period_ns = b->first_period_ns = period_for(b, cost_ns);
	for (size_t i = b->first_stream; i < b->end_stream; i++) {
		struct source_slot_stream *kept = &f->streams.items[i];

		if (!b->is_buffered)
			kept->stream.period_ns = max_ns(kept->stream.period_ns, b->period_ns);
		if (!src->setup->listing)
			continue;
		f->set->listing.items[kept->listed].cost_ns = cost_ns;
		f->set->listing.items[kept->listed].period_ns =
			b->is_buffered ? b->update_ns : b->period_ns;
	}
}

static void warn_of_cost(struct budget *b, int64_t cost_ns)
{
	const struct source_slot_stream *kept = &b->src->slot->streams.items[b->first_stream];
	char cost[NUMBER_TEXT_SIZE], period[NUMBER_TEXT_SIZE];

	while (!kept->is_named)
		kept++;
	source_warn(b->src,
		    "%s costs %s a read, which is %.1f%% of the time at one every %s, and may slow "
		    "the program; leave it out of -e, or use a longer -I",
		    kept->stream.name, duration_format(cost, cost_ns),
		    100 * (double)cost_ns / (double)b->period_ns,
		    duration_format(period, b->period_ns));
	b->has_warned = true;
}

static void note_period(struct budget *b, int64_t cost_ns)
{
	char cost[NUMBER_TEXT_SIZE], period[NUMBER_TEXT_SIZE];

	for (size_t i = b->first_stream; i < b->end_stream; i++)
		source_note(b->src, (int)i, "read only every %s at times, since a read took %s",
			    duration_format(period, b->period_ns), duration_format(cost, cost_ns));
}

void budget_charge(struct budget *b, int64_t cost_ns)
{
	b->costs_ns[b->calls++ % BUDGET_CALLS] = cost_ns;
	cost_ns = typical_cost_ns(b);
	b->period_ns = period_for(b, cost_ns);
	if (b->is_named && !b->has_warned && cost_ns * PERIOD_PER_COST > b->period_ns)
		warn_of_cost(b, cost_ns);
	if (b->noted_run_ns != b->src->run->zero_ns) {
		b->noted_run_ns = b->src->run->zero_ns;
		b->noted_period_ns = b->first_period_ns;
	}
	/* The log gives the period that held at the start. Only one far from that needs a note. */
	if (!b->is_buffered && b->period_ns > 2 * b->noted_period_ns) {
		b->noted_period_ns = b->period_ns;
		note_period(b, cost_ns);
	}
}
