/*
 * What a source of readings is, and what the session does for it. Sources report raw values, and
 * never print. A new one is a file here and a row in table.c; mem.c is the shortest example.
 *
 * A row's open function runs once in a process, however many runs follow, and adds any number of
 * sources (one per GPU, say). Each run then calls, in the table's order:
 *
 *	attach		the command is held before its exec, or the target of -p is known
 *	begin		time zero; the log takes entries from here on
 *	read, drain	a first read, one per period, and a last one when the run is over
 *	end		after the last read and drain
 *	finish		after every source's end
 *	detach		after a successful attach, whatever happened since
 *
 * Times are nanoseconds since the run's time zero.  setup.h and source_api.h have the functions.
 */
#pragma once

#include <sys/types.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/log/writer.h"

/* Opening */

enum target {
	TARGET_NONE,	/* no command and no -p */
	TARGET_COMMAND, /* one that we start, and its descendants */
	TARGET_PID,	/* -p: a running process, its threads and its descendants */
};

#define FILE_PREFIX "file:"

/* One item of -e. Commas inside {a,b} and pmu/a=1,b=2/ do not split. */
struct request {
	char *text;
	/* Whether a source has met it. A source that parses the text itself sets this. An unmet
	 * request is an error. */
	bool met;
};

/* Lives as long as the sources do. */
struct setup {
	const char *root; /* --root, for messages; "" by default, so "%s/sys/..." reads well */
	int root_fd;	  /* where sys/ and proc/ are looked for */
	int proc_fd;	  /* the root's proc/, or /proc if it has none */
	int64_t interval_ns;
	enum target target;
	bool whole_machine; /* events count every CPU: -a, or TARGET_NONE */
	bool takes_labels;
	bool listing;	    /* --list: every stream is wanted, and no run follows */
	int64_t sample_hz;  /* -F; 0 without it */
	bool call_graphs;   /* -g */
	bool kernels, nvtx; /* -K and --nvtx */
	ARRAY(struct request) requests;
};

/* A row of the table. It fails only if something that was asked for by name cannot be had, naming
 * cause and cure. For what the machine merely lacks it calls setup_unavailable(). */
typedef int source_open_fn(struct setup *setup, struct error *err);

struct source_ops;

/* The run in progress. Only `pid` and `starts_at_exec` are set before begin. */
struct source_run {
	pid_t pid; /* 0 for TARGET_NONE, and for a command with no -e and no -F */
	/* Counting starts at its exec. Otherwise it starts in begin: -p, -a, or after a lead-in. */
	bool starts_at_exec;
	int64_t zero_ns; /* CLOCK_MONOTONIC at time zero */
	int64_t zero_wall_ns;
	_Atomic bool is_last_read;
	/*
	 * For mappings, tags, results and notes, from begin to end. Not for a source's own thread.
	 */
	struct log_writer *log;
};

/* The first member of each source's own struct. setup_add_source() fills it in. */
struct source {
	const struct source_ops *ops;
	const struct setup *setup;
	const struct source_run *run;
	/* A source may change these until its first run. */
	int64_t period_ns; /* between reads: -I. Set it before adding streams. */
	/*
	 * For one whose read is slow or may block: read then runs on a thread of its own, and holds
	 * the watermark back meanwhile. The other calls stay on the loop's thread, never during it.
	 */
	bool has_thread;
	/*
	 * For one whose read may grow costly, as with many CPUs or processes: its period is then
	 * lengthened, unless the user has named one of its streams. --list tries it out.
	 */
	bool has_budget;
	/* drain is called when it is readable; for several, use an epoll fd. Also set by attach. */
	int wake_fd;
	struct source_slot *slot; /* the session's */
};

/* Any of the functions may be NULL, but close. */
struct source_ops {
	const char *name; /* for messages */
	/* A failure here stops the run before its command starts, and leaves the output alone. */
	int (*attach)(struct source *src, struct error *err);
	/* In place of drain while a command runs unrecorded, as in a lead-in: on wake_fd. */
	void (*idle)(struct source *src);
	void (*begin)(struct source *src);
	/* now_ns was taken just before the call. A value that cannot be had is put as missing. It
	 * is not called for a source that has no wanted stream. */
	void (*read)(struct source *src, int64_t now_ns);
	/* For cheap counters with no thread: a further read, soon after a label. */
	void (*read_at_label)(struct source *src, int64_t now_ns);
	/*
	 * Takes in what has arrived, without waiting: on wake_fd, before each watermark, and after
	 * the last read. Returns the time before which nothing more will come: now_ns, less any
	 * lag.
	 */
	int64_t (*drain)(struct source *src, int64_t now_ns);
	/* With --rotate, after a drain: the log is about to end, and the run goes on in the next.
	 */
	void (*cut)(struct source *src);
	void (*end)(struct source *src, int64_t end_ns);
	/* May wait for the run's last readings, which a sensor that lags gives late. */
	void (*finish)(struct source *src, int64_t end_ns);
	void (*detach)(struct source *src);
	void (*close)(struct source *src);
};

enum offer {
	OFFER_DEFAULT,	  /* in the set `default` */
	OFFER_ON_REQUEST, /* only if a request matches its name or alias */
	OFFER_ALWAYS,	  /* the source has matched a request itself, or needs none */
};

static inline int64_t source_now_ns(const struct source *src)
{
	return clock_ns(CLOCK_MONOTONIC) - src->run->zero_ns;
}
