/* --fail-above: did a primary metric get significantly worse, by more than the limit? */
#pragma once

#include "analyze/compare/judge.h"

/* Gives STATUS_GATE if so; else STATUS_FAILED if some part of the gate could not have tripped. */
int gate_check(const struct dataset *d, const struct judgement *j,
	       const struct judge_options *options, double limit_pct, struct remarks *notes,
	       struct error *err);
