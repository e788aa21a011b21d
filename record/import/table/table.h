/* Tables with a row for each moment. */
#pragma once

#include "record/import/csv_reader.h"
#include "record/import/row_writer.h"
#include "record/import/table/dialect.h"

struct table_reader;

/* The table takes each row from the reader, and a new header whenever header_line has changed. */
struct table_reader *table_new(struct csv_reader *reader, const struct dialect *dialect);
struct row_writer *table_row_writer(struct table_reader *t);
int table_take_row(struct table_reader *t, struct error *err);
/* Reads and takes all the reader's rows. */
int table_take_rows(struct table_reader *t, struct error *err);
/* As row_writer_finish(). */
int table_finish(struct table_reader *t, int rc, struct error *err);

/* All of it, for a format's `read`: finds the layout's header, and imports what is under it. */
int table_import(struct import *im, struct csv_layout layout, const struct dialect *dialect,
		 struct error *err);
