/* Gives a trace's launches their calls and operators. */
#pragma once

#include "record/import/kernels/trace.h"

/* Empties t->calls and t->ops. */
int trace_join(struct trace *t, struct error *err);
