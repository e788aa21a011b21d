/* Holm's correction, which bounds the chance of any false alarm in a family of tests. */
#ifndef COMMON_STATS_HOLM_H
#define COMMON_STATS_HOLM_H

#include <stddef.h>

/* In place. A NAN is a test that was not made: it stays, and does not count. */
void holm_adjust(double *p_values, size_t count);

#endif
