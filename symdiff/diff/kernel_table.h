/* The table of kernels for people. */
#pragma once

#include "symdiff/diff/diff.h"

void print_kernel_table(const struct diff *d, struct out *out);
