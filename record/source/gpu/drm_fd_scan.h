/*
 * Which processes hold a GPU open, and by which descriptors. Scanning a process's descriptors is
 * costly, so it is done often while the process is young, and seldom once it is old.
 */
#pragma once

#include "record/source/core/source_api.h"

struct held_file {
	int fd;
	char node[16]; /* in /dev/dri; "" if its link could not be read */
};

struct holder {
	pid_t pid;
	bool in_tree, denied;
	bool has_kfd; /* it uses ROCm */
	int64_t first_seen_ns, next_scan_ns;
	ARRAY(struct held_file) files;
};

/* All zeros is an empty list. It has every process, in order of pid, with or without files. */
struct holders {
	ARRAY(struct holder) list;
	int64_t next_census_ns;
};

/* Follows the processes of `tree`, and with `everyone` all others too. Times start at 0. */
void holders_update(struct holders *set, int proc_fd, const struct pid_list *tree, bool everyone,
		    int64_t now_ns);
/* Leaves an empty list. */
void holders_clear(struct holders *set);
bool holders_still_has(int proc_fd, pid_t pid, const struct held_file *file);
/* Reads one of a process's fdinfo files, less any line that does not fit. */
bool holders_read(int proc_fd, pid_t pid, int fd, char *text, size_t size);
