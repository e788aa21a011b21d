/* What makes a kernel the same one in another build, or in another tool's trace. */
#pragma once

#include <stdbool.h>

/* Both texts are for comparing, not for showing. The caller frees them. */
struct kernel_key {
	char *stem;	   /* its qualified name and template arguments, in one spelling */
	char *parameters;  /* they matter only between overloads */
	bool is_generated; /* the stem is then the name as it came, less its serial number */
};

/* Takes a demangled name. */
struct kernel_key kernel_key_of(const char *text);
