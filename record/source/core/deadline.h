/* For calls into a driver outside a run, which may never return. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Runs `call` on a thread, with a copy of the `size` bytes at `data`, and copies them back. Returns
 * false, with `data` unchanged, if it has not returned within most_ns, or sooner if the user has
 * sent a signal to stop. It may then still be running, so what the copy points to must stay.
 */
bool call_with_deadline(void (*call)(void *data), void *data, size_t size, int64_t most_ns);
