#include "analyze/plot/live.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "analyze/plot/terminal.h"
#include "analyze/plot/terminal_chart.h"
#include "common/base/clock.h"

#define WINDOW_NS (180 * NS_PER_S)
#define FRAME_NS (400 * NS_PER_MS)
#define MIN_LINES 10
#define MIN_COLUMNS 30

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define ERASE_BELOW "\033[J"
#define LINE_DOWN "\033D" /* unlike a newline, it keeps the column */
/* Everything below the cursor is ours, also after a resize has moved it. */
#define GIVE_BACK SAVE_CURSOR "\033[r" RESTORE_CURSOR ERASE_BELOW

static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH };
static struct sigaction earlier_actions[NSIG];
static int terminal_fd;
static volatile sig_atomic_t holds_room;

static void give_back_room(void)
{
	if (holds_room && write(terminal_fd, GIVE_BACK, sizeof(GIVE_BACK) - 1) >= 0)
		holds_room = false;
}

/* Puts the terminal right, and then lets the signal do what it would have done. */
static void on_signal(int number, siginfo_t *info, void *context)
{
	const struct sigaction *earlier = &earlier_actions[number];
	int callers_errno = errno;

	give_back_room();
	if (earlier->sa_flags & SA_SIGINFO) {
		earlier->sa_sigaction(number, info, context);
	} else {
		sigaction(number, earlier, NULL);
		raise(number);
	}
	errno = callers_errno;
}

/* It is called for each frame, since a signal that leaves us running takes its handler away. */
static void catch_signals(void)
{
	struct sigaction ours = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO }, now;

	sigfillset(&ours.sa_mask);
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		if (sigaction(signals[i], NULL, &now) == 0 && now.sa_sigaction != on_signal &&
		    now.sa_handler != SIG_IGN)
			sigaction(signals[i], &ours, &earlier_actions[signals[i]]);
}

/* Scrolls the text up as far as need be, and has it scroll only above the chart from then on. */
static void make_room(struct out *out, int lines, int height)
{
	out_text(out, GIVE_BACK);
	terminal_repeat(out, LINE_DOWN, height);
	out_printf(out, "\033[%dA" SAVE_CURSOR "\033[1;%dr" RESTORE_CURSOR, height, lines - height);
	holds_room = true;
}

static void draw_frame(struct live_chart *live, const struct winsize *size)
{
	const struct chart_builder *builder = &live->builder;
	const char *command = builder->run ? run_info(builder->run, INFO_COMMAND) : NULL;
	const char *name = *live->canvas.title || !command ? live->canvas.title : command;
	const struct visit *phase = builder->visits.phase;
	AUTO_FREE char *title =
		phase ? xasprintf("now: %s   %s", phase->label.name, name) : xstrdup(name);
	struct canvas canvas = live->canvas;
	int room = size->ws_row - (int)max_ns(size->ws_row / 5, 3);

	canvas.title = title;
	canvas.width = (int)min_ns(canvas.width ? canvas.width : size->ws_col, size->ws_col - 1);
	canvas.height = room;
	if (!holds_room || live->lines != size->ws_row)
		make_room(canvas.out, size->ws_row, room);
	live->lines = size->ws_row;
	out_printf(canvas.out, SAVE_CURSOR "\033[%dH" ERASE_BELOW, size->ws_row - room + 1);
	draw_chart_text(&canvas, &builder->chart);
	out_text(canvas.out, RESTORE_CURSOR);
}

static bool is_in_background(int fd)
{
	pid_t foreground = tcgetpgrp(fd);

	return foreground > 0 && foreground != getpgrp();
}

static int refresh(void *live_chart, struct error *err)
{
	struct live_chart *live = live_chart;
	int64_t early_ns = max_ns(live->next_frame_ns - clock_ns(CLOCK_MONOTONIC), 0);
	struct winsize size = { 0 };
	sigset_t all, before;

	if (input_wait(live->input, early_ns) || !live->builder.chart.end_ns ||
	    is_in_background(terminal_fd))
		return 0;
	live->next_frame_ns = clock_ns(CLOCK_MONOTONIC) + FRAME_NS;
	/* A handler must not write into the middle of a frame. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	catch_signals();
	ioctl(terminal_fd, TIOCGWINSZ, &size);
	if (!size.ws_row)
		size = (struct winsize){ .ws_row = 24, .ws_col = 80 };
	if (size.ws_row >= MIN_LINES && size.ws_col >= MIN_COLUMNS)
		draw_frame(live, &size);

	int rc = out_flush(live->canvas.out, err);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return rc;
}

void live_chart_begin(struct live_chart *live, struct input *input)
{
	terminal_fd = live->canvas.out->fd;
	live->input = input;
	live->builder.chart.window_ns = WINDOW_NS;
	/* A log that comes all at once is over before the first frame. */
	live->next_frame_ns = clock_ns(CLOCK_MONOTONIC) + FRAME_NS;
	input_before_wait(input, refresh, live);
}

void live_chart_end(struct live_chart *live)
{
	give_back_room();
	chart_builder_free(&live->builder);
}
