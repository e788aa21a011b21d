/* Leaves out the runs that --run does not name, and the streams that -e does not. */
#pragma once

#include "common/cli/selection.h"
#include "replay/rewrite/run_filter.h"
#include "replay/rewrite/sink.h"

/* Streams are numbered afresh, so later sinks must not look them up in the event's run. */
struct sink *filter_new(struct run_filter *runs, struct selection *streams, struct sink *next);
