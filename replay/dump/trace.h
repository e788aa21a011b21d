/*
 * Trace Event JSON, as Perfetto reads it. A run is a process. Perfetto holds a counter's value
 * until the next, sorts events itself, and drops slices that overlap on one thread without nesting.
 */
#pragma once

#include "replay/dump/view.h"

int dump_trace(struct dump *d, struct error *err);
