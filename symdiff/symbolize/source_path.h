/* Paths of source files, less the root of the build, so that they do not change when it moves. */
#pragma once

#include "common/base/alloc.h"

/*
 * The deepest folders that hold a binary's source files and the folders that they were compiled
 * in: one for each top-level folder, so that libraries from elsewhere do not count. All zeros is
 * empty.
 */
struct source_roots {
	ARRAY(char *) folders; /* each ends in a slash */
};

/* `folder` is where the compiler ran, and may be NULL. */
void source_roots_add_unit(struct source_roots *roots, const char *folder, const char *path);
/* The caller frees it. */
char *source_path_shorten(const struct source_roots *roots, const char *folder, const char *path);
void source_roots_free(struct source_roots *roots);
