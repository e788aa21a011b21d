/* Readings that cannot be true: a vendor's sentinels, and values far outside what a sensor gives.
 */
#pragma once

#include "common/log/readings.h"

struct bounds {
	bool apply;	    /* if not, every value is possible */
	bool is_sensor;	    /* of a load, a power or the like, which have more sentinels */
	double least, most; /* unscaled */
};

/* They follow from the stream's name, unit and kind. */
struct bounds bounds_of(const struct stream *s);
bool bounds_allow(const struct bounds *b, double value);
/* For up to READINGS_MAX_COUNT numbers that share an exponent. */
bool bounds_allow_all(const struct bounds *b, const struct numbers *values, size_t count);
