/* What one cell of a table holds, as people and spreadsheets spell it. */
#pragma once

#include "common/log/model.h"

#define CELL_UNIT_SIZE 16

enum cell_type {
	CELL_NUMBER,
	CELL_MISSING,
	CELL_TEXT,
	CELL_AMBIGUOUS, /* such as 1,234 while the decimal mark is unknown */
};

struct parsed_cell {
	enum cell_type type;
	enum missing missing;
	struct number value;
	char unit[CELL_UNIT_SIZE]; /* what follows the number, as in "61.2 W" */
	char decimal; /* the decimal mark that its spelling proves, if that was unknown */
};

/*
 * `text` has no blanks around it. `decimal` is '.', ',' or 0, and settles only what is ambiguous.
 */
struct parsed_cell cell_read(const char *text, char decimal);
/* Is this what a spreadsheet's row of sums is called? */
bool cell_names_total(const char *text);
