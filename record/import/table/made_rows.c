#include "record/import/table/made_rows.h"

void made_rows_open(struct made_rows *m, struct import *im, const struct dialect *dialect)
{
	*m = (struct made_rows){
		.reader = { .im = im, .separator = '\t', .decimal = '.', .ended = true }
	};
	m->table = table_new(&m->reader, dialect);
}

static void add_cell(struct bytes *b, const char *text)
{
	/* The blank keeps a cell that starts with a bracket from being taken for a list. */
	bytes_add(b, " ", 1);
	for (; *text; text++)
		bytes_add(b, strchr("\t\"", *text) ? " " : text, 1);
	bytes_add(b, "\t", 1);
}

void made_rows_add(struct made_rows *m, const char *cell, const char *heading_fmt, ...)
{
	AUTO_FREE char *heading = FORMAT_ARGUMENTS(heading_fmt);

	add_cell(&m->header, heading);
	add_cell(&m->row, cell);
}

static void split_cells(struct text_row *row, struct bytes *text)
{
	text->data[text->size - 1] = '\0';
	row_split(row, (const char *)text->data, '\t');
	text->size = 0;
}

int made_rows_take(struct made_rows *m, uint64_t line, struct error *err)
{
	struct csv_reader *reader = &m->reader;

	if (!m->header.size)
		return 0;
	reader->line = line;
	split_cells(&reader->row, &m->header);
	if (reader->row.cells.count != reader->header.cells.count ||
	    !row_equals(&reader->row, &reader->header)) {
		row_copy(&reader->header, &reader->row);
		reader->header_line++;
	}
	split_cells(&reader->row, &m->row);
	return table_take_row(m->table, err);
}

int made_rows_close(struct made_rows *m, int rc, struct error *err)
{
	rc = table_finish(m->table, rc, err);
	free(m->header.data);
	free(m->row.data);
	csv_reader_close(&m->reader);
	return rc;
}
