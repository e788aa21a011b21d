#include "common/stats/outliers.h"

#include <math.h>

#include "common/stats/quantile.h"

#define MIN_VALUES 5
#define FAR_DEVIATIONS 10
#define FAR_PCT 10

static struct outliers beyond(const double *values, size_t count, double median, double limit_pct)
{
	struct outliers found = { .farthest = median };

	for (size_t i = 0; median != 0 && i < count; i++) {
		double distance = fabs(values[i] - median);

		if (100 * distance <= limit_pct * fabs(median))
			continue;
		found.count++;
		found.distance += distance / fabs(median) / (double)count;
		if (distance > fabs(found.farthest - median))
			found.farthest = values[i];
	}
	return found;
}

void outliers_find(const double *x, size_t x_count, const double *y, size_t y_count,
		   struct outliers found[2])
{
	struct description a = describe_values(x, x_count), b = describe_values(y, y_count);
	double limit_pct = x_count < MIN_VALUES || y_count < MIN_VALUES
				   ? INFINITY
				   : fmax(FAR_PCT, FAR_DEVIATIONS * fmax(a.mad_pct, b.mad_pct));

	found[0] = beyond(x, x_count, a.median, limit_pct);
	found[1] = beyond(y, y_count, b.median, limit_pct);
}
