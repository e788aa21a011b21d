/* Works out what tells a table's rows apart, so that no stream blends two devices or processes. */
#pragma once

#include "record/import/table/column_roles.h"

/* Sets the plan's device if it has none, its keys and its turns. Fails where rows cannot be told
 * apart. */
int keys_find(struct plan *p, const struct csv_reader *reader, const struct samples *samples,
	      const struct dialect *dialect, struct error *err);
/* False for a row, such as one of totals, with an empty cell in a column with RULE_SOURCE. */
bool keys_name_source(const struct plan *p, const struct text_row *row);
/* Could the rows be of several GPUs that only their places in a poll tell apart? */
bool keys_may_lack_gpus(const struct plan *p, const struct dialect *dialect);
/* For rows that come in polls of `size`. */
int keys_fail_for_polls(const struct csv_reader *reader, size_t size, struct error *err);
