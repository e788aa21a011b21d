/* Reads the kernel traces and summaries that are tables. */
#pragma once

#include "record/import/import.h"
#include "record/import/kernels/trace_columns.h"

int trace_table_read(struct import *im, bool (*is_header)(const struct text_row *),
		     const struct trace_table *const *tables, struct error *err);
