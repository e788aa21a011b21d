/*
 * A binary does not say where its build's root was, so two builds may spell one file differently:
 * old/a/util.c and new/a/util.c. This finds such prefixes from the functions that the files hold.
 */
#pragma once

#include "symdiff/profile/profile.h"

/* Its strings are the profile's own, so that equal ones are the same. */
struct definition {
	uint32_t role; /* of its module */
	const char *stem, *file;
	enum side side;
};

/* Changes the files of the definitions so that both sides spell them alike. */
void moved_files_match(struct profile *p, struct definition *definitions, size_t count);
