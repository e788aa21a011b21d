/* One count as perf stat prints it: plain, with -x or with -j, in any locale. */
#pragma once

#include "record/import/cell.h"
#include "record/import/json.h"
#include "record/import/row.h"

/* The texts are good until the parser is used again, or the object is freed. */
struct perf_stat_count {
	bool has_time;
	struct number time_s;
	const char *place; /* a CPU, core, socket or thread; or "" */
	struct parsed_cell count;
	const char *unit, *event, *cgroup;
	bool estimated; /* it had a counter for only part of the time that it was enabled */
	bool is_thread, has_fraction;
	bool is_certain; /* it has more than a chance line of other text would */
};

/* All zeros is ready for use. */
struct perf_parser {
	struct text_row row;
	struct bytes text, event, thread;
};

enum perf_line {
	PERF_OTHER,
	PERF_COUNT,
	PERF_REMARK,	 /* perf's own, but no count */
	PERF_UNFINISHED, /* a unit ended in a newline, so the record goes on in the next line */
};

/* `separator` is ' ' for plain output. */
enum perf_line perf_parse_line(struct perf_parser *p, const char *line, char separator,
			       struct perf_stat_count *c);
enum perf_line perf_parse_object(struct perf_parser *p, const json_t *object,
				 struct perf_stat_count *c);
void perf_parser_free(struct perf_parser *p);
