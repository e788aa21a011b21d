#include "record/bench/progress.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/output/escape.h"

#define BAR "########################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)
#define REDRAW_NS (100 * NS_PER_MS)
#define ERASE "\r\033[K"

static char *time_left(const struct progress *p)
{
	if (!p->done_runs)
		return xstrdup("");

	double per_run_s = seconds_from_ns(p->spent_ns) / (double)p->done_runs;
	uint64_t left_s = (uint64_t)(per_run_s * (double)(p->total_runs - p->done_runs)) + 1;
	return xasprintf(", %" PRIu64 ":%02d:%02d left", left_s / 3600, (int)(left_s / 60 % 60),
			 (int)(left_s % 60));
}

/* A line that wraps could not be erased. */
static void fit_to_terminal(char *line)
{
	struct winsize size = { 0 };

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);

	size_t columns = size.ws_col > 1 ? size.ws_col - 1u : 79;
	if (strlen(line) <= columns)
		return;
	while (columns && (line[columns] & 0xc0) == 0x80)
		columns--;
	line[columns] = '\0';
}

void progress_draw(struct progress *p, const char *doing, const char *workload)
{
	if (!p->is_shown || (p->drawn_ns && clock_ns(CLOCK_MONOTONIC) - p->drawn_ns < REDRAW_NS))
		return;

	AUTO_FREE char *left = time_left(p), *name = plain_text(workload, false);
	AUTO_FREE char *line = xasprintf(ERASE "[%-*.*s] %" PRIu64 "/%" PRIu64 "%s: %s %s",
					 BAR_WIDTH, (int)(p->done_runs * BAR_WIDTH / p->total_runs),
					 BAR, p->done_runs, p->total_runs, left, doing, name);
	fit_to_terminal(line + strlen(ERASE));
	write_all(STDERR_FILENO, line, strlen(line));
	p->drawn_ns = clock_ns(CLOCK_MONOTONIC);
}

void progress_count_run(struct progress *p, int64_t took_ns)
{
	p->done_runs++;
	p->spent_ns += took_ns;
}

void progress_erase(struct progress *p)
{
	if (p->drawn_ns)
		write_all(STDERR_FILENO, ERASE, strlen(ERASE));
	p->drawn_ns = 0;
}
