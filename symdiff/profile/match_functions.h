/* A function is its qualified name, its source file and its module's role, in either build. */
#pragma once

#include "symdiff/profile/profile.h"

/* Decides which frames, on either side, are the same function. */
void profile_match_functions(struct profile *p);
