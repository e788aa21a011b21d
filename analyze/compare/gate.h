/* --fail-above: did a primary metric get significantly worse, by more than the limit? */
#pragma once

#include "analyze/compare/judge.h"

/* Gives STATUS_GATE if so; else STATUS_FAILED if some part of the gate could not have tripped. */
int gate_check(const struct dataset *d, const struct judgement *j, double limit_pct,
	       struct error *err);
/* Notes the primary metrics that look like throughput, which the gate would take the wrong way. */
void gate_note_direction(const struct judgement *j, struct remarks *notes);
