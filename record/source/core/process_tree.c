#include "record/source/core/process_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "record/source/proc_text.h"

struct process {
	pid_t pid, parent;
	bool is_zombie;
	uint64_t start_ticks; /* tells it from a later one with the same pid */
	uint64_t rss_pages, threads;
	int64_t own_ns, reaped_ns; /* CPU time: its own, and that of the children it waited for */
};

struct tree {
	pthread_mutex_t lock;
	int proc_fd, newest_pid_fd;
	DIR *listing;
	bool is_our_proc; /* so that its pids mean the same to system calls */
	int64_t tick_ns;

	struct tree_root root;
	ARRAY(struct process) members, candidates;
	int64_t updated_ns; /* 0 before the first update */
	int64_t dead_ns;    /* CPU time of the members that are gone */
	/* The newest pid at the last two updates; 0 if unknown. */
	uint64_t newest_pids[2];
};

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_USER = 14,
	STAT_SYSTEM,
	STAT_REAPED_USER,
	STAT_REAPED_SYSTEM,
	STAT_THREADS = 20,
	STAT_START = 22,
	STAT_RSS = 24,
};

static bool read_process(const struct tree *t, pid_t pid, struct process *p)
{
	char path[32], text[1024];
	uint64_t fields[STAT_RSS + 1] = { 0 };

	snprintf(path, sizeof(path), "%d/stat", pid);
	text_read_at(t->proc_fd, path, text, sizeof(text));

	/* The name before it may hold anything, brackets too. */
	const char *at = strrchr(text, ')');
	if (!at || !at[1] || at[2] == 'X')
		return false;
	bool is_zombie = at[2] == 'Z';
	for (int i = STAT_STATE; i <= STAT_RSS && (at = strchr(at + 1, ' ')); i++)
		text_scan_uints(at, &fields[i], 1);

	uint64_t own_ticks = fields[STAT_USER] + fields[STAT_SYSTEM];
	uint64_t reaped_ticks = fields[STAT_REAPED_USER] + fields[STAT_REAPED_SYSTEM];
	*p = (struct process){
		.pid = pid,
		.parent = (pid_t)fields[STAT_PARENT],
		.is_zombie = is_zombie && fields[STAT_THREADS] <= 1,
		.start_ticks = fields[STAT_START],
		.rss_pages = fields[STAT_RSS],
		.threads = fields[STAT_THREADS],
		.own_ns = (int64_t)(own_ticks * (uint64_t)t->tick_ns),
		.reaped_ns = (int64_t)(reaped_ticks * (uint64_t)t->tick_ns),
	};
	return true;
}

/* /proc rounds CPU time down to hundredths of a second, so the process's own clock is read. */
static void refine_own_time(const struct tree *t, struct process *p)
{
	clockid_t clock;

	if (t->is_our_proc && clock_getcpuclockid(p->pid, &clock) == 0)
		p->own_ns = max_ns(p->own_ns, clock_ns(clock));
}

static bool is_member(const struct tree *t, pid_t pid)
{
	for (size_t i = 0; i < t->members.count; i++)
		if (t->members.items[i].pid == pid)
			return true;
	return false;
}

static uint64_t newest_pid(const struct tree *t)
{
	char text[128];
	uint64_t pid = 0;

	if (!t->is_our_proc || text_read(t->newest_pid_fd, text, sizeof(text)) <= 0)
		return 0;

	const char *space = strrchr(text, ' ');
	text_scan_uints(space ? space : text, &pid, 1);
	return pid;
}

static void list_candidates(struct tree *t, uint64_t above, uint64_t most)
{
	uint64_t own_pid = t->is_our_proc ? (uint64_t)getpid() : 0;

	t->candidates.count = 0;
	/* proc lists a process at a position a little above its pid. */
	rewinddir(t->listing);
	if (above)
		seekdir(t->listing, (long)above);
	for (const struct dirent *entry; (entry = readdir(t->listing));) {
		struct process p;
		uint64_t pid;

		if (text_scan_uints(entry->d_name, &pid, 1) != 1 || pid <= above)
			continue;
		/* The process that we follow may have started us, but our use is not its own. */
		if (pid == own_pid)
			continue;
		if (pid <= most && !is_member(t, (pid_t)pid) && read_process(t, (pid_t)pid, &p))
			*ARRAY_ADD(t->candidates) = p;
	}
}

static void admit_candidates(struct tree *t)
{
	for (size_t known = SIZE_MAX; known != t->members.count;) {
		known = t->members.count;
		for (size_t i = 0; i < t->candidates.count; i++) {
			struct process *p = &t->candidates.items[i];

			if (p->parent &&
			    (p->parent == t->root.adopter || is_member(t, p->parent))) {
				*ARRAY_ADD(t->members) = *p;
				p->parent = 0;
			}
		}
	}
}

/* Pids rise until they wrap, so only new ones need checking. Each is checked twice, since a pid is
 * allocated a moment before its process appears. */
static void find_new_members(struct tree *t)
{
	uint64_t newest = newest_pid(t), above = t->newest_pids[0];
	bool in_order = above && above <= t->newest_pids[1] && t->newest_pids[1] <= newest;

	t->newest_pids[0] = t->newest_pids[1];
	t->newest_pids[1] = newest;
	if (!t->listing || (in_order && above == newest))
		return;
	list_candidates(t, in_order ? above : 0, in_order ? newest : INT32_MAX);
	admit_candidates(t);
}

/* A dead process's CPU time is known from its last reading, and from what its parent reaped; either
 * may fall short. Parents are read first, so that no process counts as both living and reaped. */
static void read_members(struct tree *t)
{
	int64_t reaped_ns = t->root.reaped_ns ? *t->root.reaped_ns : 0;
	size_t kept = 0;

	for (size_t i = 0; i < t->members.count; i++) {
		struct process before = t->members.items[i], now;

		if (!read_process(t, before.pid, &now) || now.start_ticks != before.start_ticks) {
			t->dead_ns += before.own_ns;
			continue;
		}
		refine_own_time(t, &now);
		now.own_ns = max_ns(now.own_ns, before.own_ns);
		reaped_ns += now.reaped_ns;
		t->members.items[kept++] = now;
	}
	t->members.count = kept;
	t->dead_ns = max_ns(t->dead_ns, reaped_ns);
}

static void update(struct tree *t)
{
	struct process root;

	if (!t->updated_ns && t->root.pid && read_process(t, t->root.pid, &root))
		*ARRAY_ADD(t->members) = root;
	t->updated_ns = clock_ns(CLOCK_MONOTONIC);
	if (t->members.count || t->root.adopter)
		find_new_members(t);
	read_members(t);
}

/*
 * A file that ends in the newest pid. In an LXC container, lxcfs covers loadavg with one that has
 * the host's. The other file is not in every kernel.
 */
static int open_newest_pid(int proc_fd)
{
	static const char *const paths[] = { "loadavg", "sys/kernel/ns_last_pid" };

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		int fd = openat(proc_fd, paths[i], O_RDONLY | O_CLOEXEC);
		struct statfs system;

		if (fd >= 0 && fstatfs(fd, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
			return fd;
		if (fd >= 0)
			close(fd);
	}
	return -1;
}

struct tree *tree_new(int proc_fd)
{
	struct tree *t = xcalloc(1, sizeof(*t));
	int fd = openat(proc_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	char self[32] = "";
	uint64_t pid;

	pthread_mutex_init(&t->lock, NULL);
	t->proc_fd = proc_fd;
	t->listing = fd < 0 ? NULL : fdopendir(fd);
	t->newest_pid_fd = open_newest_pid(proc_fd);
	t->tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
	t->is_our_proc = readlinkat(proc_fd, "self", self, sizeof(self) - 1) > 0 &&
			 text_scan_uints(self, &pid, 1) == 1 && pid == (uint64_t)getpid();
	return t;
}

void tree_free(struct tree *t)
{
	if (!t)
		return;
	if (t->listing)
		closedir(t->listing);
	if (t->newest_pid_fd >= 0)
		close(t->newest_pid_fd);
	free(t->members.items);
	free(t->candidates.items);
	free(t);
}

void tree_follow(struct tree *t, const struct tree_root *root)
{
	pthread_mutex_lock(&t->lock);
	t->root = *root;
	t->members.count = 0;
	t->updated_ns = t->dead_ns = 0;
	t->newest_pids[0] = t->newest_pids[1] = root->is_new ? (uint64_t)root->pid : 0;
	pthread_mutex_unlock(&t->lock);
}

struct tree_usage tree_measure(struct tree *t)
{
	uint64_t page_kib = (uint64_t)sysconf(_SC_PAGESIZE) / 1024;

	pthread_mutex_lock(&t->lock);
	update(t);

	struct tree_usage usage = { .processes = t->members.count, .cpu_ns = t->dead_ns };
	for (size_t i = 0; i < t->members.count; i++) {
		const struct process *p = &t->members.items[i];

		usage.cpu_ns += p->own_ns;
		usage.living += !p->is_zombie;
		usage.rss_kib += p->rss_pages * page_kib;
		usage.threads += p->is_zombie ? 0 : p->threads;
	}
	pthread_mutex_unlock(&t->lock);
	return usage;
}

void tree_pids(struct tree *t, int64_t most_age_ns, struct pid_list *list)
{
	pthread_mutex_lock(&t->lock);
	if (!t->updated_ns || clock_ns(CLOCK_MONOTONIC) - t->updated_ns >= most_age_ns)
		update(t);
	list->pids.count = 0;
	for (size_t i = 0; i < t->members.count; i++)
		*ARRAY_ADD(list->pids) = t->members.items[i].pid;
	pthread_mutex_unlock(&t->lock);
}
