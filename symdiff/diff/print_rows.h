/* The diff as CSV or JSON. */
#pragma once

#include "symdiff/diff/diff.h"

void diff_print_report(const struct diff *d, struct out *out);
