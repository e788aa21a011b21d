#include "record/import/table/ending.h"

#include <string.h>

/* So many rows with the same decimals were printed with a fixed number of them. */
#define FIXED_FORMAT_ROWS 8

enum ending ending_judge(const struct endings *e, const char *text, const struct cell *cell,
			 bool is_strict)
{
	bool is_number = cell->type == CELL_NUMBER;

	if (e->is_number && (cell->type == CELL_TEXT || (is_number && e->has_unit && !*cell->unit)))
		return ENDING_CUT;
	if (is_number && cell->value.digits && e->rows_with_exp >= FIXED_FORMAT_ROWS &&
	    cell->value.exp > e->exp)
		return ENDING_CUT;
	/* A unit or a word for missing, once it has been understood, is whole. */
	if (strlen(text) >= e->size || *cell->unit || (*text && cell->type == CELL_MISSING))
		return ENDING_WHOLE;
	return is_strict ? ENDING_CUT : ENDING_DOUBTFUL;
}
