#include "record/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/session/provenance.h"
#include "record/source/core/source_thread.h"
#include "record/source/scan/scan.h"
#include "record/source/table.h"

#define DEFAULT_INTERVAL_NS (100 * NS_PER_MS)
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

/* The commands keep the limits that they would have had, since their supervisor has started
 * already. */
static void adjust_own_limits(void)
{
	struct rlimit files;

	prctl(PR_SET_TIMERSLACK, 1);
#ifdef M_ARENA_MAX
	/* Otherwise glibc takes 64 MiB of address space for each thread that allocates. */
	mallopt(M_ARENA_MAX, 2);
#endif
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static int open_root(struct setup *setup, const char *root, struct error *err)
{
	setup->root = root ? root : "";
	setup->root_fd = open(root ? root : "/", DIRECTORY_FLAGS);
	if (setup->root_fd < 0)
		return error_errno(err, "--root: cannot open %s", setup->root);
	setup->proc_fd = openat(setup->root_fd, "proc", DIRECTORY_FLAGS);
	if (setup->proc_fd < 0)
		setup->proc_fd = open("/proc", DIRECTORY_FLAGS);
	return 0;
}

static int watch_pid(struct session *s, pid_t pid, struct error *err)
{
	if (kill(pid, 0) < 0 && errno == ESRCH)
		return error_set(err, STATUS_FAILED, "-p: there is no process %d", pid);
	/* Linux has no pidfd before 5.3, so there the loop polls the process. */
	s->pid_fd = (int)syscall(SYS_pidfd_open, pid, 0);
	return 0;
}

static struct session *new_session(const struct session_setup *given, bool listing)
{
	const struct record_options *o = given->options;
	struct session *s = xcalloc(1, sizeof(*s));

	s->given = *given;
	s->set.warn = given->warn;
	s->set.summary_follows = given->summary_follows;
	s->pid_fd = -1;
	s->set.setup = (struct setup){
		.root_fd = -1,
		.proc_fd = -1,
		.interval_ns = o->interval_ns ? o->interval_ns : DEFAULT_INTERVAL_NS,
		.target = o->target,
		.whole_machine = o->all_cpus || o->target == TARGET_NONE,
		.takes_labels = o->target == TARGET_COMMAND || o->ready_fd,
		.listing = listing,
		.sample_hz = o->sample_hz,
		.call_graphs = o->call_graphs,
		.kernels = o->kernels,
		.nvtx = o->nvtx,
	};
	for (size_t i = 0; i < o->requests.count; i++)
		setup_add_request(&s->set, o->requests.items[i]);
	ARRAY_RESERVE(s->set.environment, 1);
	pthread_mutex_init(&s->set.requests_lock, NULL);
	return s;
}

static int open_sources(struct session *s, struct error *err)
{
	const struct record_options *o = s->given.options;

	adjust_own_limits();
	if (open_root(&s->set.setup, o->root, err) < 0 ||
	    (o->target == TARGET_PID && watch_pid(s, o->pid, err) < 0))
		return -1;
	s->set.tree = tree_new(s->set.setup.proc_fd);
	provenance_describe_machine(&s->set.setup);
	if (o->scan && !(s->scan = scan_open(&s->set.setup, err)))
		return -1;
	if (setup_open_sources(&s->set, source_table, err) < 0)
		return -1;
	for (size_t i = 0; i < s->set.slots.count && !s->set.setup.listing; i++) {
		struct source_slot *f = s->set.slots.items[i];

		if (f->source->has_thread && source_slot_is_polled(f) && worker_start(f, err) < 0)
			return -1;
	}
	return 0;
}

static struct session *open_session(const struct session_setup *given, bool listing,
				    struct error *err)
{
	struct session *s = new_session(given, listing);

	if (open_sources(s, err) == 0)
		return s;
	session_close(s);
	return NULL;
}

struct session *session_open(const struct session_setup *setup, struct error *err)
{
	return open_session(setup, false, err);
}

struct session *session_open_listing(const struct session_setup *setup, struct error *err)
{
	return open_session(setup, true, err);
}

const struct listed *session_listing(const struct session *s, size_t *count)
{
	*count = s->set.listing.count;
	return s->set.listing.items;
}

void session_each_stream(struct session *s, void (*take)(void *context, const char *name),
			 void *context)
{
	for (size_t i = 0; i < s->set.slots.count; i++) {
		struct source_slot *f = s->set.slots.items[i];

		pthread_mutex_lock(&f->lock);
		for (size_t k = 0; k < f->streams.count; k++)
			take(context, f->streams.items[k].stream.name);
		pthread_mutex_unlock(&f->lock);
	}
}

char *const *session_environment(const struct session *s)
{
	return s->set.environment.items;
}

static void free_texts(struct session *s)
{
	for (size_t i = 0; i < s->set.listing.count; i++) {
		free(s->set.listing.items[i].name);
		free(s->set.listing.items[i].unit);
		free(s->set.listing.items[i].about);
	}
	for (size_t i = 0; i < s->set.infos.count; i++) {
		free(s->set.infos.items[i].key);
		free((char *)s->set.infos.items[i].value);
	}
	ARRAY_FREE_ALL(s->set.environment);
	free(s->set.listing.items);
	free(s->set.infos.items);
	names_clear(&s->set.setup_warnings);
	names_clear(&s->set.shown_warnings);
	names_clear(&s->set.run_warnings);
	names_clear(&s->set.offered);
}

void session_close(struct session *s)
{
	if (!s)
		return;
	/* A thread that is stuck in a driver may return and use any of this, so nothing can be
	 * freed. */
	for (size_t i = 0; i < s->set.slots.count; i++)
		if (!worker_quit(s->set.slots.items[i]))
			return;
	for (size_t i = s->set.slots.count; i--;) {
		struct source_slot *f = s->set.slots.items[i];

		f->source->ops->close(f->source);
		source_slot_free(f);
	}
	tree_free(s->set.tree);
	backpressure_free(&s->set.backpressure);
	free_texts(s);

	const int fds[] = { s->set.setup.root_fd, s->set.setup.proc_fd, s->pid_fd };
	for (size_t i = 0; i < COUNT_OF(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	free(s->set.setup.requests.items);
	free(s->set.glob_ranks.items);
	names_clear(&s->set.request_texts);
	free(s->set.slots.items);
	free(s->poll_fds.items);
	free(s->wall_clock.stretches.items);
	free(s);
}

static int hold_command(struct session *s, struct command_plan launch, bool starts_at_exec,
			struct error *err)
{
	launch.environment = s->set.environment.items;
	if (starts_at_exec && !s->set.setup.requests.count && !s->set.setup.sample_hz && !s->scan) {
		launcher_plan(s->given.launcher, &launch);
		s->has_command = true;
		return 0;
	}
	if (s->scan && scan_intercept(s->scan, launch.fds, err) < 0)
		return -1;

	pid_t pid = launcher_hold(s->given.launcher, &launch, err);
	if (s->scan)
		scan_close_command_ends(s->scan);
	s->has_command = pid > 0;
	return pid < 0 ? -1 : 0;
}

static void follow_target(struct session *s, bool starts_at_exec)
{
	struct tree_root root = { .pid = s->given.options->pid };

	if (s->set.setup.target == TARGET_COMMAND)
		root = launcher_tree_root(s->given.launcher);
	tree_follow(s->set.tree, &root);
	s->set.run.pid = root.pid;
	s->set.run.starts_at_exec = starts_at_exec && s->set.setup.target == TARGET_COMMAND;
}

static int attach_sources(struct session *s, struct error *err)
{
	for (size_t i = 0; i < s->set.slots.count; i++) {
		struct source_slot *f = s->set.slots.items[i];

		if (worker_is_stuck(f))
			continue;
		if (f->source->ops->attach && f->source->ops->attach(f->source, err) < 0)
			return -1;
		f->is_attached = true;
	}
	return 0;
}

int session_attach(struct session *s, const struct command_plan *launch, bool starts_at_exec,
		   struct error *err)
{
	if (!launch || hold_command(s, *launch, starts_at_exec, err) == 0) {
		follow_target(s, starts_at_exec);
		if (attach_sources(s, err) == 0)
			return 0;
	}
	session_detach(s);
	return -1;
}

void session_detach(struct session *s)
{
	session_stop(s);
	s->set.run.log = NULL;
	if (s->has_command)
		launcher_cancel(s->given.launcher);
	s->has_command = false;
	if (s->scan)
		scan_abandon(s->scan);
	for (size_t i = s->set.slots.count; i--;) {
		struct source_slot *f = s->set.slots.items[i];

		if (f->is_attached && f->source->ops->detach && !worker_is_stuck(f))
			f->source->ops->detach(f->source);
		f->is_attached = false;
	}
}
