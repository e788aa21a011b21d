/* The rows of kernels: for programs, and as a table for people. */
#pragma once

#include "analyze/summary/rows.h"
#include "common/output/report.h"

struct report kernel_report(struct out *o, enum format format);
/* The cells after the run, variant and workload. */
void report_kernel_row(struct report *r, const struct summary_row *row);
/* A table for each phase. With `top_only`, a short one of the largest kernels. */
void print_kernel_tables(struct out *o, const struct rows *rows, bool top_only);
