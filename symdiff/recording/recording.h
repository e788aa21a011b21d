/* Reads the operands once, and fills a table with their samples, their launches, or one with each.
 */
#pragma once

#include "symdiff/kernels/kernel_profile.h"
#include "symdiff/profile/profile.h"

struct recording {
	struct profile samples;
	struct kernel_profile launches;
	struct weight_table tables[WEIGHED_KINDS]; /* that of the samples comes first */
	size_t table_count;
};

/* Call recording_free() even if this fails. */
int recording_read(struct recording *r, const struct diff_settings *s, struct error *err);
void recording_free(struct recording *r);
