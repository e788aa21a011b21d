/*
 * The lock that a recorder holds on its log. It ends with the process, or as soon as the process
 * closes any descriptor of that file. Where the file system has no locks, no file seems locked.
 */
#pragma once

#include <stdbool.h>

/* fd must be open for writing. Returns false only if another process holds the lock. */
bool log_lock_take(int fd);
/* Does another process hold it? */
bool log_lock_is_held(int fd);
