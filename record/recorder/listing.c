#include "record/recorder/listing.h"

#include "common/output/escape.h"
#include "common/output/table.h"

static void print_available(const struct listed *lines, size_t count, struct out *out)
{
	static const struct table_column columns[] = {
		{ .title = "name" }, { .title = "unit" }, { .title = "set" }, { .title = "about" }
	};
	struct table table = { .columns = columns, .column_count = COUNT_OF(columns) };

	for (const struct listed *line = lines; line < lines + count; line++) {
		if (line->is_unavailable)
			continue;
		table_cell(&table, STYLE_PLAIN, "%s", line->name);
		table_cell(&table, STYLE_PLAIN, "%s", line->unit);
		table_cell(&table, STYLE_PLAIN, "%s", line->is_default ? "default" : "");
		table_cell(&table, STYLE_DIM, "%s", line->about);
	}
	table_print(&table, out);
}

void listing_print(const struct session *session, struct out *out)
{
	size_t count, unavailable = 0;
	const struct listed *lines = session_listing(session, &count);

	print_available(lines, count, out);
	for (const struct listed *line = lines; line < lines + count; line++) {
		if (!line->is_unavailable)
			continue;
		if (!unavailable++) {
			out_char(out, '\n');
			out_styled(out, STYLE_BOLD, "Not available:");
			out_char(out, '\n');
		}
		out_text(out, "  ");
		out_styled(out, STYLE_DOUBTFUL, line->name);
		out_text(out, ": ");
		out_plain_text(out, line->about);
		out_char(out, '\n');
	}
}
