/*
 * The names of a process's generated code, from the /tmp/perf-PID.map that its JIT writes. Each
 * line is "START SIZE NAME", and takes the place of earlier ones that it overlaps.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct jit_map;

/* The file need not exist yet. Call this while the process lives, to find it in a container. Of a
 * process that has gone, a file from before `earliest_wall_ns` is taken to be another's. */
struct jit_map *jit_map_new(uint32_t pid, int64_t earliest_wall_ns);
/* Accepts NULL. */
void jit_map_free(struct jit_map *m);

/* Is it a JVM that was told to write the file only when it exits? */
bool jit_map_comes_at_exit(const struct jit_map *m);
/* Reads the lines that have come since the last call. */
void jit_map_update(struct jit_map *m);
/* NULL if it is not known. The name lasts until the next update. */
const char *jit_map_find(const struct jit_map *m, uint64_t address);
