/* A differential flame graph in SVG, with no script. Only real changes have a strong colour. */
#pragma once

#include "symdiff/diff/diff.h"

void diff_print_flame_graph(const struct diff *d, struct out *out);
