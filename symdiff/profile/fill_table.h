/* Names and matches the functions of the samples that were read, and fills the table with them. */
#pragma once

#include "symdiff/profile/profile.h"

/* The table's strings are the profile's. */
int profile_fill_table(struct profile *p, struct weight_table *table, struct error *err);
