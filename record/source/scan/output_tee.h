/*
 * Passes a command's standard output and error on unchanged, from a thread of its own, and keeps a
 * copy of each line that holds a mark.
 */
#pragma once

#include "common/base/bytes.h"
#include "common/base/error.h"

struct output_tee;

/* fds are the command's standard descriptors, as in struct command_plan. It puts pipes in place of
 * the last two. wake_fd is an eventfd, which it signals when many lines wait. */
struct output_tee *output_tee_start(int fds[3], const char *mark, int wake_fd, struct error *err);
/* Once the command has its own copies. */
void output_tee_close_command_ends(struct output_tee *r);
/* Replaces `lines` with those kept since the last call, each from its first mark to a NUL. */
void output_tee_take(struct output_tee *r, struct bytes *lines);
/* Passes on what is in the pipes now, takes the last lines, and frees the tee. A line that has no
 * end counts only if `is_complete`. Returns how many marked lines it had to leave out. */
uint64_t output_tee_finish(struct output_tee *r, bool is_complete, struct bytes *lines);
