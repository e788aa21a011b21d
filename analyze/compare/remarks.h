/* Remarks under the report. Each is made once, with a list of the places where it holds. */
#pragma once

#include "common/base/intern.h"

/* All zeros is empty. */
struct remarks {
	struct names texts;
	ARRAY(struct names) places; /* by remark */
};

/* `place` may be NULL or empty. */
void remarks_add(struct remarks *n, const char *place, const char *fmt, ...) PRINTF_LIKE(3);
/* As in "only old has these workloads: a, b, c and 4 more". The caller frees it. */
char *remarks_text(const struct remarks *n, size_t index);
void remarks_free(struct remarks *n);
