#include "record/source/gpu/drm_fd_scan.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "record/source/proc_text.h"

#define DRI_FOLDER "/dev/dri/"
#define CENSUS_PERIOD_NS (250 * NS_PER_MS)
#define TREE_SCAN_PERIOD_NS (500 * NS_PER_MS)
#define OTHER_SCAN_PERIOD_NS (10 * NS_PER_S)
/* A process is looked at again when it has aged by this fraction. */
#define AGE_DIVISOR 4
/* When many processes start, a scan waits this many times as long as the last one took. */
#define CENSUS_COST_FACTOR 400
#define LONGEST_CENSUS_PERIOD_NS (5 * NS_PER_S)

static DIR *open_folder(int dir_fd, const char *path)
{
	int fd = openat(dir_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (!folder && fd >= 0)
		close(fd);
	return folder;
}

/* The next entry whose name is a number, or -1. */
static int next_number(DIR *folder)
{
	uint64_t number;

	for (const struct dirent *entry; (entry = readdir(folder));)
		if (text_scan_uints(entry->d_name, &number, 1) && number <= INT_MAX)
			return (int)number;
	return -1;
}

bool holders_read(int proc_fd, pid_t pid, int fd, char *text, size_t size)
{
	char path[64];

	snprintf(path, sizeof(path), "%d/fdinfo/%d", (int)pid, fd);
	ssize_t got = text_read_at(proc_fd, path, text, size);
	char *last_newline = got == (ssize_t)size - 1 ? strrchr(text, '\n') : NULL;
	if (last_newline)
		*last_newline = '\0';
	return got > 0;
}

/* The link says what a file is without touching it, which could wake a GPU or wait for a server. */
static void examine_file(struct holder *holder, int proc_fd, int fd)
{
	struct held_file file = { .fd = fd };
	char path[64], target[sizeof(DRI_FOLDER) + sizeof(file.node) - 1] = "";

	snprintf(path, sizeof(path), "%d/fd/%d", (int)holder->pid, fd);
	if (readlinkat(proc_fd, path, target, sizeof(target) - 1) >= 0) {
		holder->has_kfd |= !strcmp(target, "/dev/kfd");
		if (strncmp(target, DRI_FOLDER, strlen(DRI_FOLDER)) != 0)
			return;
		memcpy(file.node, target + strlen(DRI_FOLDER), sizeof(file.node));
	} else if (errno == EACCES) {
		holder->denied = true;
		return;
	}
	*ARRAY_ADD(holder->files) = file;
}

bool holders_still_has(int proc_fd, pid_t pid, const struct held_file *file)
{
	struct holder now = { .pid = pid };

	examine_file(&now, proc_fd, file->fd);
	bool has = now.files.count && !strcmp(now.files.items[0].node, file->node);
	free(now.files.items);
	return has;
}

static void scan(struct holder *holder, int proc_fd)
{
	char path[64];

	snprintf(path, sizeof(path), "%d/fdinfo", (int)holder->pid);
	DIR *folder = open_folder(proc_fd, path);
	holder->denied = !folder && errno == EACCES;
	holder->has_kfd = false;
	holder->files.count = 0;
	if (!folder)
		return;
	for (int fd; !holder->denied && (fd = next_number(folder)) >= 0;)
		examine_file(holder, proc_fd, fd);
	closedir(folder);
}

/* By pid, and the tree's entry for a pid before any other. */
static int compare_holders(const void *left, const void *right)
{
	const struct holder *a = left, *b = right;

	return a->pid != b->pid ? COMPARE(a->pid, b->pid) : b->in_tree - a->in_tree;
}

static void list_others(struct holders *next, const struct holders *set, int proc_fd,
			bool is_census, int64_t now_ns)
{
	DIR *folder = is_census ? open_folder(proc_fd, ".") : NULL;

	if (!folder) {
		for (size_t i = 0; i < set->list.count; i++)
			*ARRAY_ADD(next->list) = (struct holder){ .pid = set->list.items[i].pid };
		return;
	}
	/* Those that were there before the run count as old. */
	int64_t born_ns = set->next_census_ns ? now_ns : -AGE_DIVISOR * OTHER_SCAN_PERIOD_NS;
	for (int pid; (pid = next_number(folder)) >= 0;)
		*ARRAY_ADD(next->list) = (struct holder){ .pid = pid, .first_seen_ns = born_ns };
	closedir(folder);
}

/* Drops repeats from the sorted `next`, and moves into it what `set` knows of its processes. */
static void carry_over(struct holders *next, struct holders *set)
{
	struct holder *items = next->list.items;
	size_t kept = 0, at = 0;

	for (size_t i = 0; i < next->list.count; i++) {
		struct holder holder = items[i];

		if (kept && items[kept - 1].pid == holder.pid)
			continue;
		while (at < set->list.count && set->list.items[at].pid < holder.pid)
			at++;
		if (at < set->list.count && set->list.items[at].pid == holder.pid) {
			struct holder *known = &set->list.items[at];

			if (holder.in_tree && !known->in_tree) {
				known->first_seen_ns = holder.first_seen_ns;
				known->next_scan_ns = 0;
			}
			known->in_tree = holder.in_tree;
			holder = *known;
			known->files.items = NULL;
		}
		items[kept++] = holder;
	}
	next->list.count = kept;
}

static void renew_list(struct holders *set, int proc_fd, const struct pid_list *tree, bool everyone,
		       bool is_census, int64_t now_ns)
{
	struct holders next = { .next_census_ns = set->next_census_ns };

	for (size_t i = 0; i < tree->pids.count; i++)
		*ARRAY_ADD(next.list) = (struct holder){ .pid = tree->pids.items[i],
							 .in_tree = true,
							 .first_seen_ns = now_ns };
	if (everyone)
		list_others(&next, set, proc_fd, is_census, now_ns);
	ARRAY_SORT(next.list, compare_holders);
	carry_over(&next, set);
	holders_clear(set);
	*set = next;
}

enum standing { OF_TREE, YOUNG, OLD };

static void scan_due(struct holders *set, int proc_fd, enum standing standing, int64_t now_ns)
{
	int64_t longest_ns = standing == OF_TREE ? TREE_SCAN_PERIOD_NS : OTHER_SCAN_PERIOD_NS;

	for (size_t i = 0; i < set->list.count; i++) {
		struct holder *holder = &set->list.items[i];
		int64_t wait_ns =
			min_ns((now_ns - holder->first_seen_ns) / AGE_DIVISOR, longest_ns);

		if (now_ns < holder->next_scan_ns || standing != (holder->in_tree	 ? OF_TREE
								  : wait_ns < longest_ns ? YOUNG
											 : OLD))
			continue;
		/* Old processes would all be due at once, so their pids are used to spread them
		 * out. */
		if (standing == OLD && !holder->next_scan_ns)
			wait_ns = wait_ns * (1 + holder->pid % 64) / 64;
		scan(holder, proc_fd);
		holder->next_scan_ns = now_ns + wait_ns;
	}
}

void holders_update(struct holders *set, int proc_fd, const struct pid_list *tree, bool everyone,
		    int64_t now_ns)
{
	bool is_census = everyone && now_ns >= set->next_census_ns;
	int64_t start_ns = is_census ? clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;

	renew_list(set, proc_fd, tree, everyone, is_census, now_ns);
	if (is_census) {
		scan_due(set, proc_fd, YOUNG, now_ns);

		int64_t pause_ns =
			CENSUS_COST_FACTOR * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
		set->next_census_ns = now_ns + min_ns(max_ns(pause_ns, CENSUS_PERIOD_NS),
						      LONGEST_CENSUS_PERIOD_NS);
	}
	scan_due(set, proc_fd, OF_TREE, now_ns);
	scan_due(set, proc_fd, OLD, now_ns);
}

void holders_clear(struct holders *set)
{
	for (size_t i = 0; i < set->list.count; i++)
		free(set->list.items[i].files.items);
	free(set->list.items);
	*set = (struct holders){ 0 };
}
