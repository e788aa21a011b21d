/* What the table for people says of a run before its figures. */
#pragma once

#include "analyze/summary/average.h"
#include "common/log/notes.h"
#include "common/output/out.h"

void heading_of_run(struct out *o, const struct log_run *run, int64_t duration_ns,
		    const struct notes *notes);
void heading_of_group(struct out *o, const struct run_group *group);
