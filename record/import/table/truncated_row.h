/* Was a last line that has no newline cut short? The last cells of the rows before it may tell. */
#pragma once

#include "record/import/cell.h"

/* So many rows with the same decimals were printed with a fixed number of them. */
#define ENDINGS_ROWS 8

/* All zeros knows no rows. */
struct endings {
	size_t size, decimals; /* of the latest cell */
	bool has_unit, is_number;
	uint64_t rows_alike; /* in their decimals, up to the latest */
};

enum ending { ENDING_WHOLE, ENDING_DOUBTFUL, ENDING_CUT };

void endings_add(struct endings *e, const char *text, bool is_number, bool has_unit);
/* With `is_strict`, a doubtful cell counts as cut short. */
enum ending ending_judge(const struct endings *e, const char *text, const struct parsed_cell *cell,
			 bool is_strict);
