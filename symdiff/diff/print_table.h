/* The diff for people: on a terminal, or as Markdown for a pull request. */
#pragma once

#include "symdiff/diff/diff.h"

void diff_print_table(const struct diff *d, struct out *out);
