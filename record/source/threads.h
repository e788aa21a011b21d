/* The threads on which a run's perf events are opened. */
#ifndef RECORD_SOURCE_THREADS_H
#define RECORD_SOURCE_THREADS_H

#include "record/source/source.h"

/* Those of all the target's processes; or the command alone, while it is held. The caller frees the
 * list. */
struct pid_list threads_of_target(struct source *src);

#endif
