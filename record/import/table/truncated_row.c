#include "record/import/table/truncated_row.h"

/* The digits after the last mark, and the size of the text. */
static size_t count_decimals(const char *text, size_t *size)
{
	const char *at = text, *mark = NULL;

	for (; *at; at++)
		if (*at == '.' || *at == ',')
			mark = at;
	*size = (size_t)(at - text);
	return mark ? (size_t)(at - mark) - 1 : 0;
}

void endings_add(struct endings *e, const char *text, bool is_number, bool has_unit)
{
	size_t decimals = count_decimals(text, &e->size);

	e->rows_alike = decimals == e->decimals ? e->rows_alike + 1 : 1;
	e->decimals = decimals;
	e->is_number = is_number;
	e->has_unit = has_unit;
}

enum ending ending_judge(const struct endings *e, const char *text, const struct parsed_cell *cell,
			 bool is_strict)
{
	bool is_number = cell->type == CELL_NUMBER;
	size_t size, decimals = count_decimals(text, &size);

	if (e->is_number && (cell->type == CELL_TEXT || (is_number && e->has_unit && !*cell->unit)))
		return ENDING_CUT;
	if (is_number && decimals < e->decimals && (is_strict || e->rows_alike >= ENDINGS_ROWS) &&
	    e->rows_alike > 1)
		return ENDING_CUT;
	/*
	 * A cell is complete if it ends in a unit, is a word for missing, or has all its decimals.
	 */
	if (size >= e->size || *cell->unit || (size && cell->type == CELL_MISSING) ||
	    (is_number && decimals && decimals >= e->decimals))
		return ENDING_WHOLE;
	return is_strict ? ENDING_CUT : ENDING_DOUBTFUL;
}
