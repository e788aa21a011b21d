/* Reports damage in terms of runs and times. The reader can only report byte offsets. */
#pragma once

#include "replay/rewrite/sink.h"

typedef void damage_report_fn(const char *text);

struct sink *damage_report_new(damage_report_fn *report, struct sink *next);
