#include "record/source/sampling/jit_map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "record/source/proc_text.h"

#define DUMP_AT_EXIT "-XX:+DumpPerfMapAtExit"
#define START_TIME_FIELD 22 /* of /proc/PID/stat */
#define MAX_NAME_SIZE 4096
#define CLOCK_SLACK_NS (50 * NS_PER_MS) /* files and processes are stamped by coarse clocks */

struct jit_symbol {
	uint64_t first, last;
	char name[];
};

struct jit_map {
	int folder_fd; /* the process's own /tmp */
	char file_name[32];
	uid_t owner;
	int64_t start_wall_ns;
	bool comes_at_exit;

	ino_t inode;
	off_t size_read;
	void *tree; /* of symbols, none of which overlap */
};

/* The file holds words that end in NUL. */
static bool mentions_dump(int process_fd, const char *path)
{
	int fd = openat(process_fd, path, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	AUTO_FREE char *word = NULL;
	size_t capacity = 0;
	bool found = false;

	if (!file)
		return false;
	while (!found && getdelim(&word, &capacity, '\0', file) > 0)
		found = strstr(word, DUMP_AT_EXIT);
	fclose(file);
	return found;
}

static void read_start_time(struct jit_map *m, int process_fd)
{
	char text[1024];
	/* The second field is the name, which may hold anything. */
	const char *at = text_read_at(process_fd, "stat", text, sizeof(text)) > 0
				 ? strrchr(text, ')')
				 : NULL;

	for (int field = 2; at && field < START_TIME_FIELD; field++)
		at = strchr(at + 1, ' ');
	if (at)
		m->start_wall_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME) +
				   strtoll(at, NULL, 10) * (NS_PER_S / sysconf(_SC_CLK_TCK));
}

/* In a container it has another pid, which is the last of its line. */
static uint32_t own_pid(int process_fd, uint32_t pid)
{
	char text[8192];
	char *line = text_read_at(process_fd, "status", text, sizeof(text)) > 0
			     ? strstr(text, "\nNSpid:\t")
			     : NULL;

	if (!line)
		return pid;
	*strchrnul(line + 1, '\n') = '\0';
	return (uint32_t)strtoul(strrchr(line, '\t'), NULL, 10);
}

struct jit_map *jit_map_new(uint32_t pid, int64_t earliest_wall_ns)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32, pid);
	int process_fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct jit_map m = { .folder_fd = -1,
			     .owner = geteuid(),
			     .start_wall_ns = earliest_wall_ns };
	struct stat st;

	if (process_fd >= 0) {
		m.folder_fd = openat(process_fd, "root/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
		m.comes_at_exit = mentions_dump(process_fd, "cmdline") ||
				  mentions_dump(process_fd, "environ");
		if (fstat(process_fd, &st) == 0)
			m.owner = st.st_uid;
		if (m.folder_fd >= 0)
			pid = own_pid(process_fd, pid);
		read_start_time(&m, process_fd);
		close(process_fd);
	}
	if (m.folder_fd < 0)
		m.folder_fd = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	snprintf(m.file_name, sizeof(m.file_name), "perf-%" PRIu32 ".map", pid);
	return xmemdup(&m, sizeof(m));
}

void jit_map_free(struct jit_map *m)
{
	if (!m)
		return;
	if (m->folder_fd >= 0)
		close(m->folder_fd);
	tdestroy(m->tree, free);
	free(m);
}

bool jit_map_comes_at_exit(const struct jit_map *m)
{
	return m->comes_at_exit;
}

/* Symbols that overlap are equal. */
static int by_place(const void *left, const void *right)
{
	const struct jit_symbol *a = left, *b = right;

	return a->last < b->first ? -1 : a->first > b->last;
}

static void add_line(struct jit_map *m, const char *line)
{
	char *name;
	uint64_t start = strtoull(line, &name, 16), size = strtoull(name, &name, 16);

	if (*name != ' ' || start + size <= start)
		return;
	name += strspn(name, " ");

	size_t name_size = strcspn(name, "\r\n");
	if (name_size > MAX_NAME_SIZE)
		name_size = MAX_NAME_SIZE;

	struct jit_symbol *symbol = xcalloc(1, sizeof(*symbol) + name_size + 1);
	symbol->first = start;
	symbol->last = start + size - 1;
	memcpy(symbol->name, name, name_size);
	for (struct jit_symbol **found; (found = tfind(symbol, &m->tree, by_place));) {
		struct jit_symbol *old = *found;

		tdelete(old, &m->tree, by_place);
		free(old);
	}
	if (!tsearch(symbol, &m->tree, by_place))
		free(symbol);
}

/* Anyone may write in /tmp, and files stay there after their pid has gone to another process. */
static bool is_the_process_own(const struct jit_map *m, const struct stat *st)
{
	int64_t written_ns = st->st_mtim.tv_sec * NS_PER_S + st->st_mtim.tv_nsec;

	return S_ISREG(st->st_mode) && (st->st_uid == m->owner || st->st_uid == geteuid()) &&
	       written_ns >= m->start_wall_ns - CLOCK_SLACK_NS;
}

static void read_lines(struct jit_map *m, FILE *file, const struct stat *st)
{
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;

	/* A JVM writes the whole file afresh when jcmd asks it to. */
	if (st->st_ino != m->inode || st->st_size < m->size_read)
		m->size_read = 0;
	m->inode = st->st_ino;
	if (m->size_read && (fseeko(file, m->size_read - 1, SEEK_SET) != 0 || getc(file) != '\n')) {
		m->size_read = 0;
		rewind(file);
	}
	/* A line with no end is still being written. */
	for (ssize_t size;
	     (size = getline(&line, &capacity, file)) > 0 && line[size - 1] == '\n';) {
		add_line(m, line);
		m->size_read += size;
	}
}

void jit_map_update(struct jit_map *m)
{
	int fd = openat(m->folder_fd, m->file_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct stat st;

	if (!file)
		return;
	if (fstat(fd, &st) == 0 && is_the_process_own(m, &st))
		read_lines(m, file, &st);
	fclose(file);
}

const char *jit_map_find(const struct jit_map *m, uint64_t address)
{
	struct jit_symbol key = { address, address };
	struct jit_symbol **found = tfind(&key, &m->tree, by_place);

	return found ? (*found)->name : NULL;
}
