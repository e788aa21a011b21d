/* A kernel's name as it is shown. The log keeps it as it came. */
#pragma once

#include <stddef.h>

/* With its parameters, as profilers give it; or a copy, if it is not mangled. The caller frees it.
 * A tool that calls this links libiberty. */
char *kernel_demangle(const char *name);

/*
 * Demangled names, shortened for a table. Return types, parameters and namespaces go, unless two
 * names would then be alike. What is still wider than `width` keeps the words that tell it from
 * the others, and its start unless that is only a wrapper. Equal names stay equal, and different
 * ones stay different. Release the result with array_free_all().
 */
char **kernel_short_names(const char *const *names, size_t count, size_t width);
