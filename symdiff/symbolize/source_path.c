#include "symdiff/symbolize/source_path.h"

#include <stdbool.h>
#include <string.h>

/* Takes out "//", "./" and "name/../", by the text alone: the files may be long gone. */
static char *tidied(char *path)
{
	char *start = path + (*path == '/'), *end = start;

	for (const char *part = start; *part;) {
		size_t size = strcspn(part, "/");
		bool is_up = size == 2 && !strncmp(part, "..", 2);
		size_t whole = size + (part[size] == '/');

		if (is_up && end > start) {
			for (end--; end > start && end[-1] != '/';)
				end--;
		} else if (size && (size != 1 || *part != '.')) {
			memmove(end, part, whole);
			end += whole;
			start = is_up ? end : start;
		}
		part += whole;
	}
	*end = '\0';
	return path;
}

static char *full_path(const char *folder, const char *path)
{
	size_t size = folder ? strlen(folder) : 0;
	/* libdw has put the folder before some paths already. */
	bool is_full = *path == '/' || !size || (!strncmp(path, folder, size) && path[size] == '/');

	return tidied(is_full ? xstrdup(path) : xasprintf("%s/%s", folder, path));
}

/* The size of the folder that two paths have in common, with its slash. */
static size_t shared_folder_size(const char *a, const char *b)
{
	size_t shared = 0;

	for (size_t i = 0; a[i] && a[i] == b[i]; i++)
		if (a[i] == '/')
			shared = i + 1;
	return shared;
}

/* A hidden folder, such as ~/.cargo, holds other people's code, and is no part of the project. */
static bool is_same_tree(const char *root, const char *path)
{
	size_t shared = shared_folder_size(root, path);

	return shared > 1 && root[shared] != '.' && path[shared] != '.';
}

static void add_path(struct source_roots *roots, const char *path, bool may_start_tree)
{
	size_t own = shared_folder_size(path, path);

	if (*path != '/' || own <= 1)
		return;
	for (size_t i = 0; i < roots->folders.count; i++) {
		char *root = roots->folders.items[i];
		size_t shared = shared_folder_size(root, path);

		if (!root[shared] || is_same_tree(root, path)) {
			root[shared] = '\0';
			return;
		}
	}
	if (may_start_tree)
		*ARRAY_ADD(roots->folders) = xstrndup(path, own);
}

void source_roots_add_unit(struct source_roots *roots, const char *folder, const char *path)
{
	char *full = full_path(folder, path);

	/* Rust names a unit "src/main.rs/@/crate.hash". */
	char *unit_suffix = strstr(full, "/@/");
	if (unit_suffix)
		*unit_suffix = '\0';
	add_path(roots, full, true);
	free(full);
	/* With a full path, the compiler may have run anywhere. */
	if (*path == '/' || !folder)
		return;
	full = tidied(xasprintf("%s/", folder));
	add_path(roots, full, false);
	free(full);
}

/* How far above the root a header may lie and still be the project's, as ../include/x.h is. */
#define MAX_STEPS_UP 2

static size_t steps_up(const char *root, size_t shared)
{
	size_t steps = 0;

	for (root += shared; *root; root++)
		steps += *root == '/';
	return steps;
}

char *source_path_shorten(const struct source_roots *roots, const char *folder, const char *path)
{
	char *full = full_path(folder, path);
	size_t best_steps = MAX_STEPS_UP + 1, best_shared = 0;

	for (size_t i = 0; i < roots->folders.count; i++) {
		const char *root = roots->folders.items[i];
		size_t shared = shared_folder_size(root, full), steps = steps_up(root, shared);

		if (steps < best_steps && (!steps || is_same_tree(root, full))) {
			best_steps = steps;
			best_shared = shared;
		}
	}
	if (!best_shared)
		return full;

	char *shorter = xasprintf("%.*s%s", (int)best_steps * 3, "../../", full + best_shared);
	free(full);
	return shorter;
}

void source_roots_free(struct source_roots *roots)
{
	ARRAY_FREE_ALL(roots->folders);
}
