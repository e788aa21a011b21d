/* What is compared, and the patterns that ask for it: GLOB, or STAT(GLOB). */
#pragma once

#include "common/cli/selection.h"

enum statistic { STAT_VALUE, STAT_MEAN, STAT_TOTAL, STAT_MIN, STAT_MAX, STAT_COUNT };

/* In the order in which they are shown. */
enum metric_source { SOURCE_WALL, SOURCE_CPU, SOURCE_DERIVED, SOURCE_RESULT, SOURCE_STREAM };

struct metric {
	const char *name, *alias, *unit;
	enum statistic stat;
	bool is_usual_stat; /* the one that its bare name stands for */
	enum metric_source source;
	size_t request; /* the first --metric that asks for it */
	bool higher_is_better;
};

const char *stat_name(enum statistic stat);
/* The total of energy and of counts, and the mean of all else. */
enum statistic stat_usual_for(const struct stream *s);
/* Its name, in STAT() unless the bare name says that. The caller frees it. */
char *metric_label(const struct metric *m);
/* Marks the patterns that match. Gives the first one's index, or -1 if none matches. */
int metric_offer(struct selection *patterns, const struct metric *m);
/* Fails, listing what there is, if a pattern has matched nothing. `what` is its option. */
int metric_check_patterns(const struct selection *patterns, const char *what, struct error *err);
