#include "common/output/table.h"

#include <math.h>
#include <stdio.h>

#include "common/output/escape.h"

#define COLUMN_GAP 2
/* Names are cut to the first width before any column is dropped, and never below the second. */
#define COMFORTABLE_WIDTH 32
#define MIN_WIDTH 10

void table_cell(struct table *t, enum style style, const char *fmt, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(fmt);
	*ARRAY_ADD(t->cells) = (struct table_cell){ plain_text(text, false), style };
}

static void table_clear(struct table *t)
{
	for (size_t i = 0; i < t->cells.count; i++)
		free(t->cells.items[i].text);
	free(t->cells.items);
	memset(&t->cells, 0, sizeof(t->cells));
}

void out_styled(struct out *o, enum style style, const char *text)
{
	static const char *const codes[] = { "", "1", "2", "31", "32", "33" };
	bool coloured = o->colour && style != STYLE_PLAIN && *text;

	if (coloured)
		out_printf(o, "\033[%sm", codes[style]);
	out_plain_text(o, text);
	if (coloured)
		out_text(o, "\033[0m");
}

void out_paragraph(struct out *o, enum style style, const char *fmt, ...)
{
	AUTO_FREE char *raw = FORMAT_ARGUMENTS(fmt);
	AUTO_FREE char *text = plain_text(raw, false);
	size_t indent = strspn(text, " ");
	char *rest = text + indent;

	do {
		size_t size = o->width > indent + MIN_WIDTH ? text_fitting(rest, o->width - indent)
							    : strlen(rest);
		char *space = rest[size] ? memrchr(rest, ' ', size + 1) : NULL;
		AUTO_FREE char *line = xstrndup(rest, space ? (size_t)(space - rest) : size);

		out_printf(o, "%*s", (int)indent, "");
		out_styled(o, style, line);
		out_char(o, '\n');
		rest += strlen(line);
		rest += strspn(rest, " ");
	} while (*rest);
}

static size_t widest_cell(const struct table *t, size_t column)
{
	size_t widest = 0;

	for (size_t i = column; i < t->cells.count; i += t->column_count) {
		size_t width = text_width(t->cells.items[i].text);

		widest = width > widest ? width : widest;
	}
	return widest;
}

/* Each column's width, or 0 if it has nothing in it. The caller frees them. */
static size_t *measure(const struct table *t)
{
	size_t *widths = xcalloc(t->column_count, sizeof(*widths));

	for (size_t i = 0; i < t->column_count; i++) {
		size_t title = text_width(t->columns[i].title), cell = widest_cell(t, i);

		widths[i] = cell && cell < title ? title : cell;
	}
	return widths;
}

static size_t total_width(const struct table *t, const size_t *widths)
{
	size_t total = 0;

	for (size_t i = 0; i < t->column_count; i++)
		total += widths[i] ? widths[i] + (total ? COLUMN_GAP : 0) : 0;
	return total;
}

/* Narrows the widest columns until the table fits, or they are down to `least`. Names and titles
 * are cut, but never a number. */
static void narrow(const struct table *t, size_t *widths, size_t limit, size_t least)
{
	AUTO_FREE size_t *floors = xcalloc(t->column_count, sizeof(*floors));

	for (size_t i = 0; i < t->column_count; i++)
		floors[i] = t->columns[i].right_aligned ? widest_cell(t, i) : 0;
	for (size_t total = total_width(t, widths); total > limit; total--) {
		size_t *widest = &least;

		for (size_t i = 0; i < t->column_count; i++)
			if (widths[i] > floors[i] && widths[i] > *widest)
				widest = &widths[i];
		if (widest == &least)
			return;
		--*widest;
	}
}

static void fit(const struct table *t, size_t *widths, size_t limit)
{
	AUTO_FREE size_t *trial = xcalloc(t->column_count, sizeof(*trial));

	for (const char *const *title = t->optional; title && *title; title++) {
		memcpy(trial, widths, t->column_count * sizeof(*trial));
		narrow(t, trial, limit, COMFORTABLE_WIDTH);
		if (total_width(t, trial) <= limit)
			break;
		for (size_t i = 0; i < t->column_count; i++)
			if (!strcmp(t->columns[i].title, *title))
				widths[i] = 0;
	}
	narrow(t, widths, limit, MIN_WIDTH);
}

/* Row 0 is the titles. */
static struct table_cell cell_at(const struct table *t, size_t row, size_t column)
{
	if (!row)
		return (struct table_cell){ (char *)t->columns[column].title, STYLE_BOLD };
	return t->cells.items[(row - 1) * t->column_count + column];
}

static void print_row(const struct table *t, struct out *o, const size_t *widths, size_t row)
{
	size_t spaces = 0; /* owed, so that no line ends in them */

	for (size_t i = 0; i < t->column_count; i++) {
		struct table_cell cell = cell_at(t, row, i);

		if (!widths[i])
			continue;

		AUTO_FREE char *text = text_shortened(cell.text, widths[i]);
		size_t padding = widths[i] - text_width(text);
		spaces += t->columns[i].right_aligned ? padding : 0;
		for (; spaces && *cell.text; spaces--)
			out_char(o, ' ');
		out_styled(o, cell.style, text);
		spaces += (t->columns[i].right_aligned ? 0 : padding) + COLUMN_GAP;
	}
	out_char(o, '\n');
}

static void print_markdown_row(const struct table *t, struct out *o, const size_t *widths,
			       size_t row)
{
	for (size_t i = 0; i < t->column_count; i++) {
		struct table_cell cell = cell_at(t, row, i);
		bool strong =
			row && *cell.text && (cell.style == STYLE_BAD || cell.style == STYLE_GOOD);

		if (!widths[i])
			continue;
		out_text(o, strong ? "| **" : "| ");
		out_markdown_text(o, cell.text);
		out_text(o, strong ? "** " : " ");
	}
	out_text(o, "|\n");
	if (row)
		return;
	for (size_t i = 0; i < t->column_count; i++)
		if (widths[i])
			out_text(o, t->columns[i].right_aligned ? "|--:" : "|---");
	out_text(o, "|\n");
}

static void print_rows(struct table *t, struct out *o,
		       void (*print)(const struct table *, struct out *, const size_t *, size_t))
{
	AUTO_FREE size_t *widths = measure(t);

	if (o->width && print == print_row)
		fit(t, widths, o->width);
	for (size_t row = 0; t->cells.count && row * t->column_count <= t->cells.count; row++)
		print(t, o, widths, row);
	table_clear(t);
}

void table_print(struct table *t, struct out *o)
{
	print_rows(t, o, print_row);
}

void table_print_markdown(struct table *t, struct out *o)
{
	print_rows(t, o, print_markdown_row);
}

/* Each row is one unit in rising sizes. */
static const struct {
	double step;
	const char *names[6];
} ladders[] = {
	{ 1000, { "ns", "us", "ms", "s" } },
	{ 1000, { "uJ", "mJ", "J", "kJ", "MJ", "GJ" } },
	{ 1000, { "mW", "W", "kW", "MW" } },
	{ 1024, { "B", "KiB", "MiB", "GiB", "TiB" } },
	{ 1024, { "B/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s" } },
	{ 1000, { "", "k", "M", "G", "T", "P" } },
	{ 1000, { "/s", "k/s", "M/s", "G/s", "T/s" } },
};

static const char *scale_unit(double *value, const char *unit)
{
	for (size_t i = 0; i < COUNT_OF(ladders) && *value != 0; i++) {
		const char *const *names = ladders[i].names;
		size_t at = 0, count = 0;

		while (count < COUNT_OF(ladders[i].names) && names[count])
			count++;
		while (at < count && strcmp(names[at], unit) != 0)
			at++;
		if (at == count)
			continue;
		/* A count of 1004 reads better than 1.004 k. */
		if (!at && (!*unit || *unit == '/') && fabs(*value) < 10000)
			return unit;
		for (; at + 1 < count && fabs(*value) >= ladders[i].step; at++)
			*value /= ladders[i].step;
		for (; at && fabs(*value) < 1; at--)
			*value *= ladders[i].step;
		return names[at];
	}
	return unit;
}

const char *quantity_format(char out[QUANTITY_TEXT_SIZE], double value, const char *unit,
			    int digits)
{
	unit = scale_unit(&value, unit);

	size_t size = double_format(out, value, digits);
	if (size && *unit)
		snprintf(out + size, QUANTITY_TEXT_SIZE - size, "%s%s",
			 *unit == '/' || *unit == '%' ? "" : " ", unit);
	return out;
}
