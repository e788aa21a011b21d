/* A bar on a terminal's standard error. It is drawn between runs, so that it disturbs none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Set the first two members and zero the rest. */
struct progress {
	bool is_shown;
	uint64_t total_runs;

	uint64_t done_runs;
	int64_t spent_ns, drawn_ns; /* on the runs that are done; when it was drawn, or 0 */
};

/* `doing` is a word or two, as in "warming up". */
void progress_draw(struct progress *p, const char *doing, const char *workload);
void progress_count_run(struct progress *p, int64_t took_ns);
/* Before anything else is printed. */
void progress_erase(struct progress *p);
