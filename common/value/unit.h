/* The units of a stream's figures. */
#pragma once

#include "common/log/model.h"

/* A counter or an amount: its mean is a rate. */
static inline bool stream_is_cumulative(const struct stream *s)
{
	return s->kind == KIND_COUNTER || s->kind == KIND_AMOUNT;
}

/* What its total per second is multiplied by to give its rate: 100 where seconds become a share. */
double stream_rate_scale(const struct stream *s);
/* True for energy and event counts, where a run's or phase's cost is the total, not the mean. */
bool stream_costs_its_total(const struct stream *s);
/*
 * The caller frees these. Means, extremes and percentiles have the first; a count's total has none.
 */
char *stream_mean_unit(const struct stream *s);
char *stream_total_unit(const struct stream *s);
