/* Reports damage in terms of runs and times. The reader can only report byte offsets. */
#pragma once

#include "replay/rewrite/sink.h"

struct sink *damage_report_new(struct sink *next);
