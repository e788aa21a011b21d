/*
 * Passes a command's standard output and error on unchanged, from a thread of its own, and keeps a
 * copy of each line that holds a mark.
 */
#pragma once

#include "common/base/bytes.h"
#include "common/base/error.h"

struct relay;

/*
 * fds are the command's standard descriptors, as in struct launch. It puts pipes in place of the
 * last two. wake_fd is an eventfd, which it signals when many lines wait.
 */
struct relay *relay_start(int fds[3], const char *mark, int wake_fd, struct error *err);
/* Once the command has its own copies. */
void relay_close_command_ends(struct relay *r);
/* Replaces `lines` with those kept since the last call, each from its first mark to a NUL. */
void relay_take(struct relay *r, struct bytes *lines);
/*
 * Passes on what is in the pipes now, takes the last lines, and frees the relay. A line that has no
 * end counts only if `is_complete`. Returns how many marked lines it had to leave out.
 */
uint64_t relay_finish(struct relay *r, bool is_complete, struct bytes *lines);
