/* --fail-above */
#pragma once

#include "symdiff/diff/diff.h"

/* Fails with STATUS_GATE if a row is higher by more than the limit, or else with STATUS_FAILED if
 * one of the diffs cannot be judged. */
int diff_gate_check(const struct diff *diffs, size_t count, double limit_pct, struct error *err);
