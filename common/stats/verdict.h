/* What a comparison concludes. */
#pragma once

#define SIGNIFICANCE 0.05
#define DEFAULT_TOLERANCE_PCT 1.0

enum verdict { VERDICT_INCONCLUSIVE, VERDICT_SAME, VERDICT_HIGHER, VERDICT_LOWER };

/* An estimate with its 95% interval. Any of these is NAN where there is none. */
struct change {
	double estimate, low, high;
	double p_value;
};

/* The same if the interval lies within the tolerance, which is in the change's unit; else higher or
 * lower if the change is significant; else inconclusive. */
enum verdict verdict_of(const struct change *c, double tolerance);
/* As the CSV has it. */
const char *verdict_name(enum verdict verdict);
