#include "record/inject/cupti_load.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ROOTS 16
#define DRIVER_FOR_CUPTI_13 13000

/* What the program's libraries tell of where CUPTI is. */
struct clues {
	char mapped[PATH_MAX];
	size_t root_count;
	char roots[MAX_ROOTS][PATH_MAX];
};

static void add_root(struct clues *clues, const char *path, const char *end)
{
	if (clues->root_count == MAX_ROOTS)
		return;

	char *root = clues->roots[clues->root_count];
	size_t same = 0;
	snprintf(root, PATH_MAX, "%.*s", (int)(end - path), path);
	while (strcmp(clues->roots[same], root) != 0)
		same++;
	clues->root_count += same == clues->root_count;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* It only takes notes, since the loader's lock is held. Some wheels put a hash in each name. */
static int look_at_library(struct dl_phdr_info *library, size_t size, void *found)
{
	static const char packages[] = "-packages/";
	struct clues *clues = found;
	const char *path = library->dlpi_name, *slash = strrchr(path, '/');
	const char *in_python = strstr(path, packages);

	(void)size;
	if (!slash)
		return 0;
	if (starts_with(slash, "/libcupti.so") || starts_with(slash, "/libcupti-")) {
		snprintf(clues->mapped, sizeof(clues->mapped), "%s", path);
		return 1;
	}
	if (in_python)
		add_root(clues, path, in_python + strlen(packages) - 1);
	if (starts_with(slash, "/libcudart"))
		add_root(clues, path, slash);
	return 0;
}

/* An older CUPTI works on a newer driver, but not the reverse. A folder of "" is the loader's. */
static void *open_in(const char *folder, int driver_version)
{
	int newest = driver_version && driver_version < DRIVER_FOR_CUPTI_13 ? 12 : 13;
	void *library = NULL;

	for (int major = newest; major >= 12 && !library; major--) {
		char path[PATH_MAX];

		if (snprintf(path, sizeof(path), "%slibcupti.so.%d", folder, major) < PATH_MAX)
			library = dlopen(path, RTLD_NOW);
	}
	return library;
}

/* A root is Python's packages, the folder of CUDA's runtime, or a toolkit. */
static void *open_under(const char *root, int driver_version)
{
	static const char *const places[] = { "nvidia/cu13/lib/",
					      "nvidia/cuda_cupti/lib/",
					      "",
					      "lib64/",
					      "lib/",
					      "extras/CUPTI/lib64/",
					      "../extras/CUPTI/lib64/",
					      "../../../extras/CUPTI/lib64/" };
	void *library = NULL;

	for (size_t i = 0; root && *root && i < sizeof(places) / sizeof(*places) && !library; i++) {
		char folder[PATH_MAX];

		if (snprintf(folder, sizeof(folder), "%s/%s", root, places[i]) < PATH_MAX)
			library = open_in(folder, driver_version);
	}
	return library;
}

static void *open_in_toolkits(int driver_version)
{
	static const char *const variables[] = { "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX" };
	void *library = NULL;
	glob_t toolkits;

	for (size_t i = 0; i < sizeof(variables) / sizeof(*variables) && !library; i++)
		library = open_under(secure_getenv(variables[i]), driver_version);
	if (!library)
		library = open_in("", driver_version);
	if (library || glob("/{usr/local,opt}/cuda*", GLOB_BRACE, NULL, &toolkits) != 0)
		return library;
	for (size_t i = 0; i < toolkits.gl_pathc && !library; i++)
		library = open_under(toolkits.gl_pathv[i], driver_version);
	globfree(&toolkits);
	return library;
}

/* The program's own copy comes first, since a later import will bind to the one that we load. */
static void *search(int driver_version)
{
	struct clues *clues = calloc(1, sizeof(*clues));
	void *library = NULL;

	if (!clues)
		return NULL;
	dl_iterate_phdr(look_at_library, clues);
	if (*clues->mapped)
		library = dlopen(clues->mapped, RTLD_NOW | RTLD_NOLOAD);
	for (size_t i = 0; i < clues->root_count && !library; i++)
		library = open_under(clues->roots[i], driver_version);
	free(clues);
	return library ?: open_in_toolkits(driver_version);
}

/* These set `missing` to the name of a function that `library` lacks. */
#define BIND(name, ...)                                                      \
	if (!(cupti->name = (__typeof__(cupti->name))dlsym(library, #name))) \
		missing = #name;

/* Returns its version, as 13000 for CUDA 13.0, or 0. */
static int bind_driver(struct cupti *cupti)
{
	void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
	const char *missing = NULL;
	int version = 0;

	if (!library)
		return 0;
	CUDA_FUNCTIONS(BIND)
	cupti->has_driver = !missing;
	if (cupti->cuDriverGetVersion)
		cupti->cuDriverGetVersion(&version);
	return version;
}

static bool bind_cupti(struct cupti *cupti, void *library, int driver_version)
{
	struct link_map *file = NULL;
	const char *missing = NULL;
	uint32_t version = 0;

	CUPTI_OPTIONAL_FUNCTIONS(BIND)
	missing = NULL;
	CUPTI_NEEDED_FUNCTIONS(BIND)
	dlinfo(library, RTLD_DI_LINKMAP, &file);

	const char *path = file ? file->l_name : "CUPTI";
	if (missing) {
		snprintf(cupti->about, sizeof(cupti->about), "%s has no %s", path, missing);
		return false;
	}
	cupti->cuptiGetVersion(&version);

	bool is_known = version >= CUPTI_OLDEST && version < CUPTI_TOO_NEW;
	snprintf(cupti->about, sizeof(cupti->about), "%s, version %u%s, on a driver for CUDA %d.%d",
		 path, version, is_known ? "" : ", which gpurec does not know",
		 driver_version / 1000, driver_version % 1000 / 10);
	return is_known;
}

bool cupti_load(struct cupti *cupti)
{
	const char *chosen = secure_getenv("GPUREC_CUPTI");
	int driver_version = bind_driver(cupti);
	bool is_chosen = chosen && *chosen;
	void *library = is_chosen ? dlopen(chosen, RTLD_NOW) : search(driver_version);
	bool is_usable = library && bind_cupti(cupti, library, driver_version);
	/* This also keeps our failures from showing in the program's next dlerror(). */
	const char *cause = dlerror();

	if (!library && is_chosen)
		snprintf(cupti->about, sizeof(cupti->about), "GPUREC_CUPTI: %s", cause);
	else if (!library)
		snprintf(cupti->about, sizeof(cupti->about),
			 "no libcupti.so.12%s is in the program, its wheels or a toolkit",
			 driver_version && driver_version < DRIVER_FOR_CUPTI_13 ? "" : " or .13");
	return is_usable;
}
