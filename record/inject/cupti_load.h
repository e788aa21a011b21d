/* Finds CUPTI and CUDA's driver in the recorded program. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "record/inject/cupti_abi.h"

#define DECLARE_POINTER(name, ...) int (*name)(__VA_ARGS__);

struct cupti {
	CUPTI_NEEDED_FUNCTIONS(DECLARE_POINTER)
	CUPTI_OPTIONAL_FUNCTIONS(DECLARE_POINTER)
	CUDA_FUNCTIONS(DECLARE_POINTER)
	bool has_driver; /* and so all of its functions */
	/* Which library it is, with its version and the driver's; or why there is none. */
	char about[PATH_MAX];
};

/* Takes a zeroed struct. Returns whether there is a CUPTI that we can use. */
bool cupti_load(struct cupti *cupti);
