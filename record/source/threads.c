#include "record/source/threads.h"

#include <dirent.h>
#include <stdio.h>

static void add_threads(struct pid_list *threads, pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", (int)pid);
	DIR *folder = opendir(path);
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			*ARRAY_ADD(threads->pids) = (pid_t)strtol(entry->d_name, NULL, 10);
	closedir(folder);
}

struct pid_list threads_of_target(struct source *src)
{
	struct pid_list processes = { 0 }, threads = { 0 };

	if (src->setup->target == TARGET_PID)
		source_pids(src, &processes);
	for (size_t i = 0; i < processes.pids.count; i++)
		add_threads(&threads, processes.pids.items[i]);
	if (!threads.pids.count)
		*ARRAY_ADD(threads.pids) = src->run->pid;
	free(processes.pids.items);
	return threads;
}
