/* Tables with a row for each moment.   */
#pragma once

#include "record/import/sheet.h"
#include "record/import/table/dialect.h"
#include "record/import/trace.h"

struct table;

/* The table takes each row from the sheet, and a new header whenever header_line has changed. */
struct table *table_new(struct sheet *sheet, const struct dialect *dialect);
struct trace *table_trace(struct table *t);
int table_take_row(struct table *t, struct error *err);
/* Reads and takes all the sheet's rows. */
int table_take_rows(struct table *t, struct error *err);
/* As trace_finish(). */
int table_finish(struct table *t, int rc, struct error *err);

/* All of it, for a format's `read`: finds the layout's header, and imports what is under it. */
int table_import(struct import *im, struct sheet_layout layout, const struct dialect *dialect,
		 struct error *err);
