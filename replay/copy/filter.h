/* Leaves out the runs that --run does not name, and the streams that -e does not. */
#pragma once

#include "common/cli/selection.h"
#include "replay/copy/choice.h"
#include "replay/copy/sink.h"

/* Streams are numbered afresh, so later sinks must not look them up in the event's run. */
struct sink *filter_new(struct choice *runs, struct selection *streams, struct sink *next);
