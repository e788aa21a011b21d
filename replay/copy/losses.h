/* Words what damage has cost in the run's own terms, where the reader can only give bytes. */
#ifndef REPLAY_COPY_LOSSES_H
#define REPLAY_COPY_LOSSES_H

#include "replay/copy/sink.h"

typedef void losses_report_fn(const char *text);

struct sink *losses_new(losses_report_fn *report, struct sink *next);

#endif
