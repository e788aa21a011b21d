/* Finds a table that is known only by its shape, with a header or without. */
#pragma once

#include "record/import/table/table.h"

extern const struct import_format table_format;

/* Is the head a table, though of no time? */
bool layout_lacks_time(const struct head *head);
/* Is it a table, and do the options say what its time is? */
bool layout_is_asked_for(const struct import *im);
/* Finds the first of some rows that have no header, but a date or an epoch. */
bool layout_find_headless(const struct head *head, struct csv_layout *layout);
/* The same, with or without a time. */
bool layout_find_rows(const struct head *head, struct csv_layout *layout);
/* Imports those, with the names of --columns or with invented ones. */
int layout_import_headless(struct import *im, struct csv_layout layout,
			   const struct dialect *dialect, struct error *err);
