/* The end of the chain: writes the log, at once or in step with the clock. */
#pragma once

#include "common/output/out.h"
#include "replay/rewrite/sink.h"

/* A speed of 0 is no pacing. If interrupt_was_seen() while it paces, it ends the run and returns -1
 * with no error. */
struct sink *paced_writer_new(struct out *out, double speed);
