#include "common/stats/verdict.h"

enum verdict verdict_of(const struct change *c, double tolerance)
{
	if (c->low >= -tolerance && c->high <= tolerance)
		return VERDICT_SAME;
	if (c->p_value <= SIGNIFICANCE && c->estimate > 0)
		return VERDICT_HIGHER;
	if (c->p_value <= SIGNIFICANCE && c->estimate < 0)
		return VERDICT_LOWER;
	return VERDICT_INCONCLUSIVE;
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "inconclusive", "same", "higher", "lower" };

	return names[verdict];
}
