/* Which variant and workload each run belongs to, from its tags and the operand that it came in. */
#ifndef ANALYZE_COMPARE_NAMING_H
#define ANALYZE_COMPARE_NAMING_H

#include "analyze/compare/dataset.h"

/* Fills d->variants and d->workloads, in the order given, and sets each run's. */
void naming_assign(struct dataset *d, const struct sides *sides, struct remarks *notes);

#endif
