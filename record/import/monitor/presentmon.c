/* PresentMon 1 and 2: a row for each frame of each swap chain. */
#include <math.h>

#include "common/base/clock.h"
#include "record/import/table/heading.h"
#include "record/import/table/table.h"

#define ROWS_TO_JUDGE 8
/* The stamps of PresentMon 1, which some versions of 2 have too, come first. */
#define PRESENT_TIMES "time*in*seconds|time*in*ms|time*in*qpc|time*in*time"
#define START_TIMES "cpu*start*"
#define FRAME_TIMES "frametime|frame_time|ms*between*app*start"
#define DURATION "ms", .kind = KIND_WINDOW_MEAN, .caveat = "its mean is over time, not over frames"
#define FRAME(more_flags)                                                                   \
	"ms", .kind = KIND_WINDOW_MEAN, .flags = RULE_INTERVAL | RULE_FRAME | (more_flags), \
	      .caveat = "its mean is over time; the mean frame is 1000 / fps"

static const struct column_rule rules[] = {
	{ PRESENT_TIMES, .flags = RULE_TIME | RULE_NO_STREAM },
	{ START_TIMES, .flags = RULE_TIME | RULE_NO_STREAM },
	{ "application|process*id|swap*chain*address", .flags = RULE_SOURCE | RULE_TEXT },
	{ "ms*between*presents", FRAME(0), .beside = PRESENT_TIMES },
	{ FRAME_TIMES, FRAME(RULE_FROM_STAMP) },
	{ "ms*between*presents", FRAME(0) },
	{ "qpctime|animationtime|presentid", .flags = RULE_NO_STREAM },
	{ "ms*|[cg]pubusy|[cg]puwait|videobusy|gputime|displayedtime|*latency|animationerror",
	  DURATION },
	{ 0 },
};

static bool is_header(const struct text_row *row)
{
	return heading_find(row, "swap*chain*address") != NAMES_NONE &&
	       heading_find(row, "ms*between*presents|" FRAME_TIMES) != NAMES_NONE;
}

static bool detect(const struct head *head)
{
	struct csv_layout layout = { .is_header = is_header };

	return csv_reader_find(head, &layout) &&
	       (head->complete || head->lines.count > layout.first + ROWS_TO_JUDGE);
}

static double value_in(const struct csv_reader *s, const struct text_row *row, size_t column)
{
	struct parsed_cell cell =
		cell_read(row->cells.items[column], s->decimal ? s->decimal : '.');

	return cell.type == CELL_NUMBER ? number_to_double(cell.value) : NAN;
}

/*
 * Stamps are in s, in ms or in ticks of the performance counter, and not always as their heading
 * says. The frames' lengths tell: gives the unit in which a step is as long as its frame, or 0.
 */
static int64_t find_tick_ns(const struct csv_reader *s, const struct samples *rows, size_t time)
{
	static const int64_t units_ns[] = { NS_PER_S, NS_PER_MS, 100 };
	size_t chain = heading_find(&s->header, "swap*chain*address");
	size_t frame = heading_find(&s->header, "ms*between*presents|" FRAME_TIMES);

	for (size_t i = 1; i < rows->count; i++) {
		const struct text_row *row = &rows->items[i], *before = row - 1;

		while (before > rows->items &&
		       strcmp(before->cells.items[chain], row->cells.items[chain]) != 0)
			before--;

		double step = value_in(s, row, time) - value_in(s, before, time);
		for (size_t k = 0; k < COUNT_OF(units_ns); k++) {
			double step_ms = step * (double)units_ns[k] / NS_PER_MS;

			if (fabs(step_ms / value_in(s, row, frame) - 1) < 0.05 ||
			    fabs(step_ms / value_in(s, before, frame) - 1) < 0.05)
				return units_ns[k];
		}
	}
	return 0;
}

/* Without stamps of a known unit, each frame starts where the one before it ended. */
static void choose_stamps(const struct csv_reader *s, struct dialect *dialect)
{
	struct samples rows = { 0 };
	size_t time = heading_find(&s->header, PRESENT_TIMES);

	if (time == NAMES_NONE)
		time = heading_find(&s->header, START_TIMES);
	samples_add_head(&rows, &s->im->head, &s->layout, s->layout.first + 1, &s->header);

	bool has_dates =
		time != NAMES_NONE && rows.count && strchr(rows.items[0].cells.items[time], ':');
	dialect->tick_ns = time == NAMES_NONE ? 0 : find_tick_ns(s, &rows, time);
	dialect->lacks_stamps = !has_dates && !dialect->tick_ns;
	samples_free(&rows);
}

static int read_presentmon(struct import *im, struct error *err)
{
	struct dialect dialect = { rules, .ends_lines = true, .is_unbroken = true };
	struct csv_reader reader;
	int rc = csv_reader_open_layout(
		&reader, im, (struct csv_layout){ is_header, .expects_titles = true }, err);

	if (!rc && is_header(&reader.header)) {
		struct table_reader *table = table_new(&reader, &dialect);

		choose_stamps(&reader, &dialect);
		rc = table_finish(table, table_take_rows(table, err), err);
	}
	csv_reader_close(&reader);
	return rc;
}

const struct import_format presentmon_format = {
	.name = "presentmon",
	.about = "PresentMon 1 or 2",
	.detect = detect,
	.read = read_presentmon,
};
