/* Follows a process and its descendants through proc, and adds up what they use. Thread-safe. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"

struct pid_list {
	ARRAY(pid_t) pids;
};

struct tree_usage {
	size_t processes; /* zombies too */
	size_t living;
	int64_t cpu_ns; /* of the living and the dead; it never falls */
	uint64_t rss_kib, threads;
};

struct tree_root {
	pid_t pid;   /* 0 for none but the adopter's children */
	bool is_new; /* it has had no children yet, so older processes need no look */
	/*
	 * The subreaper that takes in the orphans, if any, and the CPU time of all that it reaped.
	 */
	pid_t adopter;
	const _Atomic int64_t *reaped_ns;
};

struct tree;

/* proc_fd stays the caller's. */
struct tree *tree_new(int proc_fd);
/* Accepts NULL. */
void tree_free(struct tree *t);
/* Forgets the processes so far. It reads nothing until it is asked. */
void tree_follow(struct tree *t, const struct tree_root *root);

struct tree_usage tree_measure(struct tree *t);
/* Parents come before their children. */
void tree_pids(struct tree *t, int64_t most_age_ns, struct pid_list *list);
