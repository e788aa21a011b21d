/* A summary for people: the whole run in full, then one figure per stream for each phase. */
#pragma once

#include "analyze/summary/rows.h"
#include "common/output/out.h"

/* Unless all_streams is set, the phases get only as many streams as fit in one table. */
void summary_print_table(struct out *o, const struct rows *rows, bool all_streams);
