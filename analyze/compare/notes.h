/* What a reader of the report should know. Each remark is made once, with a list of where it holds.
 */
#ifndef ANALYZE_COMPARE_NOTES_H
#define ANALYZE_COMPARE_NOTES_H

#include "common/base/names.h"

/* All zeros is empty. */
struct notes {
	struct names remarks;
	ARRAY(struct names) places; /* by remark */
};

/* `place` may be NULL or empty. */
void notes_add(struct notes *n, const char *place, const char *fmt, ...) PRINTF_LIKE(3);
/* As in "only old has these workloads: a, b, c and 4 more". The caller frees it. */
char *notes_text(const struct notes *n, size_t index);
void notes_free(struct notes *n);

#endif
