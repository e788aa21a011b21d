#include "record/recorder/listing.h"

#include "common/base/duration.h"
#include "common/output/escape.h"
#include "common/output/table.h"

/* What unit, set, period and cost take, with the gaps between the columns. */
#define OTHER_COLUMNS_WIDTH 36
/* The texts that most lines have, such as "software event", stay in the table. */
#define LEAST_ABOUT_WIDTH 14

static void add_duration(struct table *table, int64_t ns)
{
	char text[NUMBER_TEXT_SIZE];

	table_cell(table, STYLE_PLAIN, "%s", ns ? duration_format(text, ns) : "");
}

/* How wide a text in the column `about` may be, so that no name has to be cut. */
static size_t room_for_about(const struct listed *lines, size_t count, const struct out *out)
{
	size_t room = SIZE_MAX;

	for (const struct listed *line = lines; out->width && line < lines + count; line++) {
		size_t used = text_width(line->name) + OTHER_COLUMNS_WIDTH;
		size_t left = out->width > used ? out->width - used : 0;

		if (!line->is_unavailable && left < room)
			room = left;
	}
	return room > LEAST_ABOUT_WIDTH ? room : LEAST_ABOUT_WIDTH;
}

static void print_available(const struct listed *lines, size_t count, size_t room, struct out *out)
{
	static const struct table_column columns[] = {
		{ .title = "name" },
		{ .title = "unit" },
		{ .title = "set" },
		{ .title = "about" },
		{ .title = "period", .right_aligned = true },
		{ .title = "cost", .right_aligned = true },
	};
	static const char *const optional[] = { "cost", "period", NULL };
	struct table table = { .columns = columns,
			       .column_count = COUNT_OF(columns),
			       .optional = optional };

	for (const struct listed *line = lines; line < lines + count; line++) {
		if (line->is_unavailable)
			continue;
		table_cell(&table, STYLE_PLAIN, "%s", line->name);
		table_cell(&table, STYLE_PLAIN, "%s", line->unit);
		table_cell(&table, STYLE_PLAIN, "%s", line->is_default ? "default" : "");
		table_cell(&table, STYLE_DIM, "%s",
			   text_width(line->about) > room ? "see below" : line->about);
		add_duration(&table, line->period_ns);
		add_duration(&table, line->cost_ns);
	}
	table_print(&table, out);
}

/* Prints the title before the first line, and then sets it to NULL. */
static void print_below(const struct listed *line, const char **title, struct out *out)
{
	if (*title) {
		out_char(out, '\n');
		out_paragraph(out, STYLE_BOLD, "%s", *title);
		*title = NULL;
	}
	out_paragraph(out, STYLE_PLAIN, "  %s: %s", line->name, line->about);
}

void listing_print(const struct session *session, struct out *out)
{
	size_t count;
	const struct listed *lines = session_listing(session, &count);
	size_t room = room_for_about(lines, count, out);
	const char *about = "About:", *unavailable = "Not available:";

	print_available(lines, count, room, out);
	for (const struct listed *line = lines; line < lines + count; line++)
		if (!line->is_unavailable && text_width(line->about) > room)
			print_below(line, &about, out);
	for (const struct listed *line = lines; line < lines + count; line++)
		if (line->is_unavailable)
			print_below(line, &unavailable, out);
}
