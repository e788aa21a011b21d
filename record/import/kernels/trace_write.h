/* Writes a trace whose launches have been joined to their calls and operators, as one run. */
#pragma once

#include "record/import/kernels/trace.h"

int trace_write(struct trace *t, struct error *err);
