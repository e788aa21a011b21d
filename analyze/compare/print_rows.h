/* The report for programs: CSV or JSON. */
#pragma once

#include "analyze/compare/print.h"

void print_rows(const struct printing *p);
