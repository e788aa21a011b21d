#include <string.h>

#include "common/base/alloc.h"
#include "common/kernel/name.h"

/* Keeps out libiberty.h, whose xrealloc() and the like clash with ours. The demanglers use none. */
#define LIBIBERTY_H
#include <libiberty/ansidecl.h>
#include <libiberty/demangle.h>

char *kernel_demangle(const char *name)
{
	/* ROCm adds .kd, which the demangler would show as a clone. */
	size_t size = strcspn(name, ".");
	AUTO_FREE char *symbol = xstrndup(name, size);
	AUTO_FREE char *plain =
		strncmp(name, "_Z", 2) ? NULL : cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI);

	return plain ? xasprintf("%s%s", plain, name + size) : xstrdup(name);
}
