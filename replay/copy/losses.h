/* Words what damage has cost in the run's own terms, where the reader can only give bytes. */
#pragma once

#include "replay/copy/sink.h"

typedef void losses_report_fn(const char *text);

struct sink *losses_new(losses_report_fn *report, struct sink *next);
