/* What stands below the table of kernels. */
#pragma once

#include "symdiff/diff/diff.h"

/* A small table of where the total's change comes from, and an empty line; or nothing. */
void print_kernel_causes(const struct diff *d, struct out *out);
void print_kernel_remarks(const struct diff *d, struct out *out);
/* Those of the remarks that make the figures of --per doubtful. Outside a table they are warnings.
 */
void tell_doubts_of_visits(const struct diff *d, struct out *out);
