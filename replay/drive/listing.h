/* The `print` back end: what a script would do, and when, as CSV. */
#pragma once

#include "common/output/out.h"
#include "replay/drive/script.h"

/* duration_ns is as for schedule_walk(). A failure to write stays in `out`. */
void listing_write(struct out *out, const struct script *s, int64_t duration_ns);
