/* What each column of a table is for, worked out from its header and first rows. */
#pragma once

#include "record/import/table/dialect.h"
#include "record/import/table/heading.h"
#include "record/import/table/polls.h"
#include "record/import/table/time_column.h"

struct column_plan {
	struct heading heading;
	const struct column_rule *rule; /* never NULL */
	char *name;			/* of its stream, less any device */
	const char *caveat;
	bool has_stream, is_text, has_numbers;
	bool is_key;	 /* its cell is part of what a row is of, as a host or a process is */
	bool may_be_key; /* its name says so, but the first rows do not */
	bool needs_unit; /* only its cells say the unit, so a bare number is in doubt */
};

struct plan {
	ARRAY(struct column_plan) columns;
	struct stamp_reader stamps;
	/* Columns, or NAMES_NONE. A long table has a `value` in each row, and its `metric` and
	 * `unit`. */
	size_t device, run, phase, interval, metric, value, unit;
	/* Where no column names the GPUs, how many take turns; or 0. */
	size_t turns;
	struct polls polls;
	size_t rows_seen; /* the samples that all this was worked out from */
	bool has_sources; /* they were of several, by the columns with RULE_SOURCE */
	unsigned derives; /* the flag of the rules whose columns give a further stream, or 0 */
	bool has_keys, has_text;
	bool is_plain; /* nothing but a time and bare numbers */
};

/* `units` is the row of units under the header, or empty. Free the plan either way. */
int plan_make(struct plan *p, struct csv_reader *reader, const struct text_row *units,
	      const struct dialect *dialect, struct error *err);
void plan_free(struct plan *p);

/* Never NULL. */
const struct column_rule *rule_for(const struct dialect *dialect, const char *key,
				   const char *unit);
