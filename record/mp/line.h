/*
 * #MP: lines, which instrumented programs print among their other output:
 *
 *	for (char *at = mp_find(line); at;) {
 *		at = mp_parse(at, &record);
 *		...
 *	}
 */
#pragma once

#include "common/log/model.h"

#define MP_MARK "#MP:"

enum mp_kind { MP_READING, MP_LABEL, MP_WARNING, MP_MALFORMED };

struct mp_record {
	enum mp_kind kind;
	int64_t wall_ns; /* of a reading or a label */
	/* In the line: a reading's name as printed, a label, or the warning. */
	const char *text;
	struct number value; /* of a reading, unscaled */
};

/* Where the first record of a line starts, just after its mark; NULL if it has none. */
char *mp_find(const char *line);
/* Reads that record, putting NULs into the line. Returns where the next one starts, or NULL. */
char *mp_parse(char *at, struct mp_record *record);
/* The stream of the readings with this name, less its period. It may point to `name`. */
struct stream mp_stream(const char *name);
