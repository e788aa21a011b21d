#include "record/import/table/polls.h"

#include <math.h>

#include "common/base/clock.h"

#define MIN_POLLS 3
#define PAUSE_RATIO 3	     /* of the time between polls to that between the rows of one */
#define CLEAR_PAUSE_RATIO 30 /* with which two polls are enough */
#define MAX_STEP_IN_POLL_NS (NS_PER_S / 2)
/* A header that recurs less often is the top of a page. */
#define MAX_ROWS_UNDER_HEADER 16

static bool starts_poll(int64_t pause_ns, const struct row_mark *before, const struct row_mark *row)
{
	if (!pause_ns)
		return row->lead.has_header || row->lead.has_date;
	return row->stamp_ns - before->stamp_ns > pause_ns ||
	       row->stamp_ns < before->stamp_ns - pause_ns;
}

/* The rows as one choice of a pause groups them. */
struct grouping {
	size_t count, changes; /* of polls, and of their size from one to the next */
	size_t first_sizes[MIN_POLLS];
	size_t later_size;	      /* the last size over 1 that two polls in a row had */
	double between_ns, within_ns; /* the mean steps */
	bool has_dates, in_whole_seconds;
};

static struct grouping group(const struct row_mark *marks, size_t count, int64_t pause_ns)
{
	struct grouping g = { .in_whole_seconds = true };
	size_t size = 0, size_before = 0;

	for (size_t i = 0; i < count; i++) {
		bool starts = !i || starts_poll(pause_ns, &marks[i - 1], &marks[i]);
		double step_ns = i ? (double)(marks[i].stamp_ns - marks[i - 1].stamp_ns) : 0;

		if (starts) {
			g.changes += size_before && size != size_before;
			g.later_size = size > 1 && size == size_before ? size : g.later_size;
			size_before = size;
			size = 0;
			g.count++;
		}
		size += 1 + marks[i].lead.lost_devices;
		if (g.count <= MIN_POLLS)
			g.first_sizes[g.count - 1] = size;
		*(starts ? &g.between_ns : &g.within_ns) += step_ns;
		g.has_dates |= marks[i].lead.has_date;
		g.in_whole_seconds &= marks[i].stamp_ns % NS_PER_S == 0;
	}
	if (g.count > 1 && g.count < count) {
		g.between_ns /= (double)(g.count - 1);
		g.within_ns /= (double)(count - g.count);
	}
	return g;
}

/* The first poll may be cut, and a GPU may go or come, but the sizes must be steady. */
static size_t steady_size(const struct grouping *g)
{
	size_t size = g->first_sizes[1];
	bool is_steady = (size == g->first_sizes[0] || size == g->first_sizes[2]) &&
			 g->changes <= 2 + g->count / 8;

	size = size > 1 ? size : g->later_size;
	return is_steady && size <= POLL_MAX_ROWS ? size : 0;
}

static struct polls polls_of(const struct grouping *g, int64_t pause_ns, bool is_coarse)
{
	size_t size = steady_size(g), first = g->first_sizes[0];

	return (struct polls){ size, first < size ? first : 0, pause_ns, is_coarse };
}

static struct polls polls_between_lines(const struct row_mark *marks, size_t count)
{
	struct grouping g = group(marks, count, 0);
	size_t size = steady_size(&g);
	bool is_clear = g.has_dates || (g.count >= MIN_POLLS && size <= MAX_ROWS_UNDER_HEADER);

	return is_clear ? polls_of(&g, 0, false) : (struct polls){ 0 };
}

struct polls polls_find(const struct row_mark *marks, size_t count, bool has_stamps)
{
	if (!has_stamps)
		return polls_between_lines(marks, count);

	/* One of the first steps is a pause between polls, if there are any. */
	for (size_t i = 1; i < count && i <= POLL_MAX_ROWS; i++) {
		int64_t pause_ns = (marks[i].stamp_ns - marks[i - 1].stamp_ns) / 2;

		if (pause_ns <= 0)
			continue;

		struct grouping g = group(marks, count, pause_ns);
		bool is_coarse = g.in_whole_seconds && g.between_ns < 1.5 * NS_PER_S;
		int ratio = g.count >= MIN_POLLS ? PAUSE_RATIO : CLEAR_PAUSE_RATIO;
		if (steady_size(&g) && g.within_ns <= MAX_STEP_IN_POLL_NS &&
		    g.between_ns > ratio * g.within_ns && !(is_coarse && g.changes))
			return polls_of(&g, pause_ns, is_coarse);
	}
	return (struct polls){ 0 };
}

bool polls_repeat_every(const struct row_mark *marks, size_t count, size_t size)
{
	double to_step_before = 0, to_poll_before = 0, all = 0;

	for (size_t i = size + 1; i < count; i++) {
		double step = (double)(marks[i].stamp_ns - marks[i - 1].stamp_ns);

		to_step_before +=
			fabs(step - (double)(marks[i - 1].stamp_ns - marks[i - 2].stamp_ns));
		to_poll_before += fabs(
			step - (double)(marks[i - size].stamp_ns - marks[i - size - 1].stamp_ns));
		all += step;
	}
	return to_step_before > PAUSE_RATIO * to_poll_before && to_step_before > all / 10;
}

size_t turns_take(struct turns *t, size_t size, const struct polls *polls, struct row_mark mark)
{
	uint64_t place = t->places + mark.lead.lost_devices, poll = place / size + 1;

	t->is_first = t->places && poll != (t->places - 1) / size + 1;
	/* One slow query may look like a pause, so a single misfit proves nothing. */
	if (t->places && polls->size == size &&
	    t->is_first != starts_poll(polls->pause_ns, &t->last, &mark)) {
		t->is_lost |= t->misfit_poll && t->misfit_poll == poll - 1;
		t->misfit_poll = poll;
	}
	t->places = place + 1;
	t->last = mark;
	return place % size;
}

bool turns_end_well(const struct turns *t, size_t size)
{
	return !t->misfit_poll || t->misfit_poll < (t->places - 1) / size;
}
