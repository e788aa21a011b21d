/* Was a last line that has no newline cut short? The last cells of the rows before it may tell. */
#ifndef RECORD_IMPORT_TABLE_ENDING_H
#define RECORD_IMPORT_TABLE_ENDING_H

#include "record/import/cell.h"

/* All zeros knows no rows. */
struct endings {
	size_t size; /* of the latest cell */
	bool has_unit, is_number;
	int exp;
	uint64_t rows_with_exp; /* in a row, up to the latest */
};

enum ending { ENDING_WHOLE, ENDING_DOUBTFUL, ENDING_CUT };

static inline void endings_add(struct endings *e, size_t size, bool is_number, int exp,
			       bool has_unit)
{
	*e = (struct endings){ size, has_unit, is_number, exp,
			       exp == e->exp ? e->rows_with_exp + 1 : 1 };
}

/* With `is_strict`, what is doubtful is cut. */
enum ending ending_judge(const struct endings *e, const char *text, const struct cell *cell,
			 bool is_strict);

#endif
