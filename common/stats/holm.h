/* Holm's correction, which bounds the chance of any false alarm in a family of tests. */
#pragma once

#include <stddef.h>

/* In place. A NAN is a test that was not made: it stays, and does not count. */
void holm_adjust(double *p_values, size_t count);
