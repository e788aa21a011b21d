#include "analyze/compare/loss.h"

#include <string.h>

#include "common/base/alloc.h"

const char *loss_describe(char out[LOSS_TEXT_SIZE], unsigned losses)
{
	static const char *const names[] = { "readings", "counts", "launches", "labels",
					     "results" };
	char *end = out;

	*out = '\0';
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (losses & 1u << i)
			end = stpcpy(stpcpy(end, names[i]),
				     losses >> (i + 1) ? " and " : " were lost");
	return out;
}
