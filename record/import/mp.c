/* #MP: lines, anywhere among a program's other output and in any order. */
#include "record/import/trace.h"
#include "record/mp/line.h"

#define MOST_WARNINGS_SHOWN 10

struct mp_import {
	struct import *im;
	struct trace *trace;
	uint64_t warnings;
};

static int take_record(struct mp_import *m, const struct mp_record *r, const struct line *line,
		       struct error *err)
{
	if (r->kind == MP_MALFORMED || r->wall_ns > TRACE_MAX_STAMP_NS) {
		import_skip(m->im, line->number, "it is not a whole " MP_MARK " record");
		return 0;
	}
	if (r->kind == MP_WARNING) {
		char *warning = xasprintf("the program reported: %s", r->text);

		if (m->warnings++ < MOST_WARNINGS_SHOWN)
			import_warn(m->im, line->number, "%.220s", warning);
		trace_warning(m->trace, warning);
		free(warning);
		return 0;
	}
	if (r->kind == MP_LABEL) {
		if (trace_row(m->trace, 0, r->wall_ns, line->number, err) < 0)
			return -1;
		trace_label(m->trace, r->text);
		return 0;
	}
	if (!line->ended)
		import_warn(m->im, line->number,
			    "the last line has no newline, so its value may be cut short");

	struct stream stream = mp_stream(r->text);
	uint32_t id = trace_stream(m->trace, &stream);
	if (trace_row(m->trace, 1 + id, r->wall_ns, line->number, err) < 0)
		return -1;
	trace_value(m->trace, id, r->value);
	return 0;
}

static int take_lines(struct mp_import *m, struct error *err)
{
	struct mp_record record;
	struct line line;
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
	struct mp_import m = { .im = im, .trace = trace_new(im) };

	trace_set_order(m.trace, TRACE_ANY_ORDER);
	trace_set_wall_offset(m.trace, 0);
	return trace_finish(m.trace, take_lines(&m, err), err);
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
