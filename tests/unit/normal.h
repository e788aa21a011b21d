/* Normal noise for the simulations. */
#pragma once

#include <math.h>

#include "common/stats/random.h"

static inline double random_normal(struct random *r)
{
	double radius = sqrt(-2 * log(random_unit(r)));

	return radius * cos(2 * M_PI * random_unit(r));
}
