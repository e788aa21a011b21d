#include "record/import/table/headless.h"

#include "record/import/table/heading.h"
#include "record/import/table/interleave.h"
#include "record/import/table/time_column.h"

static bool is_watts(const char *text)
{
	return !strcmp(cell_read(text, '.').unit, "W");
}

static const char *nvidia_name(const struct samples *samples, size_t column)
{
	const struct text_row *row = &samples->items[0];
	const char *text = row->cells.items[column];
	size_t watt_columns = 0;

	for (size_t i = 0; i < row->cells.count; i++)
		watt_columns += is_watts(row->cells.items[i]);
	if (is_watts(text) && watt_columns == 1)
		return "power.draw";
	if (key_matches("P[0-9]|P1[0-5]", text))
		return "pstate";
	if (key_matches("GPU-*-*-*-*-*", text))
		return "uuid";
	if (key_matches("????*:??:??.?", text) && !stamp_is_absolute(text) && !strchr(text, ' '))
		return "pci.bus_id";
	return interleave_counts_up(samples, column) ? "index" : NULL;
}

char *headless_header(const struct import *im, const struct csv_layout *layout, bool is_nvidia_smi)
{
	struct samples samples = { 0 };
	struct bytes header = { 0 };
	struct names taken = { 0 };
	struct text_row first = { 0 };

	row_split(&first, im->head.lines.items[layout->first], layout->separator);
	/* A separator at the end of a row starts no column. */
	first.cells.count = row_width(&first);
	row_copy(ARRAY_ADD(samples), &first);
	samples_add_head(&samples, &im->head, layout, layout->first + 1, &first);
	for (size_t i = 0; i < first.cells.count; i++) {
		const char *text = first.cells.items[i];
		bool is_time =
			stamp_is_absolute(text) && (!i || cell_read(text, '.').type == CELL_TEXT);
		const char *known = is_time	    ? "timestamp"
				    : is_nvidia_smi ? nvidia_name(&samples, i)
						    : NULL;
		AUTO_FREE char *name = known && names_find(&taken, known) == NAMES_NONE
					       ? xstrdup(known)
					       : xasprintf("column%zu", i + 1);

		names_add(&taken, name);
		bytes_add(&header, ",", i > 0);
		bytes_add(&header, name, strlen(name));
	}
	bytes_add(&header, "", 1);
	names_clear(&taken);
	samples_free(&samples);
	row_free(&first);
	return (char *)header.data;
}
