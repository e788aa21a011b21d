/* What each column of a table is for, worked out from its header and first rows. */
#pragma once

#include "record/import/table/dialect.h"
#include "record/import/table/heading.h"
#include "record/import/table/time_column.h"

struct column_plan {
	struct heading heading;
	const struct column_rule *rule; /* never NULL */
	char *name;			/* of its stream, less any device */
	const char *caveat;
	bool has_stream, is_text, has_numbers;
	bool needs_unit; /* only its cells say the unit, so a bare number is in doubt */
};

struct plan {
	ARRAY(struct column_plan) columns;
	struct stamp_reader stamps;
	/* Columns, or NAMES_NONE. A long table has a `value` in each row, and its `metric` and
	 * `unit`. */
	size_t device, run, phase, interval, metric, value, unit;
	bool device_is_gpu;
	bool has_engines, has_text;
	bool is_plain; /* nothing but a time and bare numbers */
};

/* `units` is the row of units under the header, or empty. Free the plan either way. */
int plan_make(struct plan *p, struct csv_reader *reader, const struct text_row *units,
	      const struct dialect *dialect, struct error *err);
void plan_free(struct plan *p);

/* Never NULL. */
const struct column_rule *rule_for(const struct dialect *dialect, const char *key,
				   const char *unit);
