/* The threads on which a run's perf events are opened. */
#pragma once

#include "record/source/core/source_api.h"

/* Those of all the target's processes; or the command alone, while it is held. The caller frees the
 * list. */
struct pid_list threads_of_target(struct source *src);
