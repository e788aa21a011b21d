#include "analyze/resample/average.h"

#include <math.h>

#define ROW_COST 6 /* in cells */

struct average_cell {
	double sum;
	size_t count;
	const char *state;
};

struct average_row {
	int64_t time_ns;
	const char *phase;
	struct average_cell *cells;
	size_t cell_count;
};

static void agree(struct grid_average *a, const char **kept, const char *text)
{
	if (!text)
		return;
	if (!*kept) {
		*kept = names_intern(&a->texts, text);
	} else if (strcmp(*kept, text) != 0) {
		*kept = AVERAGE_MIXED;
	}
}

int grid_average_add(struct grid_average *a, const struct grid_row *row, size_t cell_count,
		     struct error *err)
{
	size_t index = names_add_bytes(&a->times, &row->time_ns, sizeof(row->time_ns));

	if (index == a->rows.count) {
		*ARRAY_ADD(a->rows) = (struct average_row){ .time_ns = row->time_ns };
		a->cells += ROW_COST;
	}

	struct average_row *sums = &a->rows.items[index];
	if (cell_count > sums->cell_count) {
		sums->cells = xrealloc(sums->cells, cell_count, sizeof(*sums->cells));
		for (; sums->cell_count < cell_count; a->cells++)
			sums->cells[sums->cell_count++] = (struct average_cell){ 0 };
	}
	if (a->cells > AVERAGE_MAX_CELLS)
		return error_set(
			err, STATUS_FAILED,
			"--average is over its limit of %d cells; use a longer step (-s) or fewer streams (-e)",
			AVERAGE_MAX_CELLS);

	agree(a, &sums->phase, row->phase);
	for (size_t i = 0; i < cell_count; i++) {
		agree(a, &sums->cells[i].state, row->cells[i].state);
		if (isnan(row->cells[i].value))
			continue;
		sums->cells[i].sum += row->cells[i].value;
		sums->cells[i].count++;
	}
	return 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct average_row *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns);
}

void grid_average_print(struct grid_average *a, struct grid_printer *printer)
{
	AUTO_FREE struct grid_cell *cells = xcalloc(printer->columns->count, sizeof(*cells));

	ARRAY_SORT(a->rows, compare_rows);
	for (size_t r = 0; r < a->rows.count; r++) {
		const struct average_row *row = &a->rows.items[r];

		for (size_t i = 0; i < printer->columns->count; i++) {
			struct average_cell cell =
				i < row->cell_count ? row->cells[i] : (struct average_cell){ 0 };

			cells[i] = (struct grid_cell){ cell.count ? cell.sum / (double)cell.count
								  : NAN,
						       cell.state };
		}
		grid_printer_print(printer,
				   &(struct grid_row){ row->time_ns, 0, row->phase, cells });
	}
}

void grid_average_free(struct grid_average *a)
{
	for (size_t i = 0; i < a->rows.count; i++)
		free(a->rows.items[i].cells);
	free(a->rows.items);
	names_clear(&a->times);
	names_clear(&a->texts);
}
