/* #MP: lines, anywhere among a program's other output and in any order. */
#include "record/import/row_writer.h"
#include "record/mp/line.h"

#define MAX_WARNINGS_SHOWN 10

struct mp_import {
	struct import *im;
	struct row_writer *writer;
	uint64_t warnings;
};

static int take_record(struct mp_import *m, const struct mp_record *r, const struct text_line *line,
		       struct error *err)
{
	if (r->kind == MP_MALFORMED || r->wall_ns > ROWS_MAX_STAMP_NS) {
		import_skip(m->im, line->number, "it is not a whole " MP_MARK " record");
		return 0;
	}
	if (r->kind == MP_WARNING) {
		AUTO_FREE char *warning = xasprintf("the program reported: %s", r->text);

		if (m->warnings++ < MAX_WARNINGS_SHOWN)
			import_warn(m->im, line->number, "%.220s", warning);
		row_writer_warning(m->writer, warning);
		return 0;
	}
	if (r->kind == MP_LABEL) {
		if (row_writer_row(m->writer, 0, r->wall_ns, line->number, err) < 0)
			return -1;
		row_writer_label(m->writer, r->text);
		return 0;
	}
	if (!line->ended)
		import_warn(m->im, line->number,
			    "the last line has no newline, so its value may be cut short");

	struct stream stream = mp_stream(r->text);
	uint32_t id = row_writer_stream(m->writer, &stream);
	if (row_writer_row(m->writer, 1 + id, r->wall_ns, line->number, err) < 0)
		return -1;
	row_writer_value(m->writer, id, r->value);
	return 0;
}

static int take_lines(struct mp_import *m, struct error *err)
{
	struct mp_record record;
	struct text_line line;
	int got;

	while ((got = import_next_own_line(m->im, &line, err)) > 0) {
		for (char *at = mp_find(line.text); at;) {
			at = mp_parse(at, &record);
			if (take_record(m, &record, &line, err) < 0)
				return -1;
		}
	}
	return got;
}

static int read_mp(struct import *im, struct error *err)
{
	struct mp_import m = { .im = im, .writer = row_writer_new(im) };

	row_writer_set_order(m.writer, ROWS_ANY_ORDER);
	row_writer_set_wall_offset(m.writer, 0);
	return row_writer_finish(m.writer, take_lines(&m, err), err);
}

static bool has_mark(const char *line)
{
	return mp_find(line) != NULL;
}

const struct import_format mp_format = {
	.name = "mp",
	.about = MP_MARK " lines",
	.owns_line = has_mark,
	.read = read_mp,
};
