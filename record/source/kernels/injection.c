#include "record/source/kernels/injection.h"

#include <libgen.h>
#include <sys/utsname.h>

#include "record/source/core/setup.h"

#define LIBRARY "libgpurec-inject.so"

/* It is looked for from this program's place, so that an installation can be moved. The caller
 * frees the path. */
static char *find_library(struct error *err)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	struct utsname system;

	if (!self || uname(&system) < 0) {
		error_errno(err, "cannot find " LIBRARY " without /proc/self/exe");
		return NULL;
	}

	const char *prefix = dirname(dirname(self));
	AUTO_FREE char *multiarch = xasprintf("lib/%s-linux-gnu", system.machine);
	const char *const folders[] = { "lib", multiarch, "lib64" };
	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		AUTO_FREE char *place = xasprintf("%s/%s/" LIBRARY, prefix, folders[i]);
		char *path = realpath(place, NULL);

		if (path)
			return path;
	}
	error_set(err, STATUS_FAILED,
		  "-K and --nvtx need " LIBRARY " in lib, %s or lib64 under %s; make and "
		  "make install put it there",
		  multiarch, prefix);
	return NULL;
}

static void inject_by(struct setup *setup, const char *variable, const char *path)
{
	const char *before = getenv(variable);

	if (before && *before && strcmp(before, path) != 0)
		setup_warn(setup,
			   "%s was set to %s; it holds only one library, so that tool is left out",
			   variable, before);
	setup_set_environment(setup, variable, path);
}

int injection_set_environment(struct setup *setup, struct error *err)
{
	if (!setup->nvtx)
		return 0;

	AUTO_FREE char *path = find_library(err);
	if (!path)
		return -1;
	inject_by(setup, "NVTX_INJECTION64_PATH", path);
	if (setup->kernels)
		inject_by(setup, "CUDA_INJECTION64_PATH", path);
	return 0;
}
