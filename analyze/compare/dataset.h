/* Every run's figures, and the same arranged as a series for each variant. */
#ifndef ANALYZE_COMPARE_DATASET_H
#define ANALYZE_COMPARE_DATASET_H

#include "analyze/compare/metric.h"
#include "analyze/compare/remarks.h"
#include "common/cli/sides.h"

#define DATASET_MAX_VALUES 20000000
#define WHOLE_RUN 0 /* the number of the phase (all) */

/* Where a variant or workload stands: by the first run that led to it, then as gpubench was told.
 */
struct place {
	size_t run;
	int64_t index;
};

/* Its texts are the dataset's, and NULL where the log has none. */
struct run {
	size_t operand;
	const char *variant_tag, *workload_tag, *rank, *round, *host;
	const char *origin; /* its imported file or command, which names it if no tag does */
	struct place variant_place, workload_place;
	size_t trial; /* runs share one only if they are of the same round of one benchmark */
	bool failed;

	size_t variant, workload; /* once arranged */
};

enum role {
	ROLE_OTHER,
	ROLE_LOAD, /* what a benchmark of load is about, beside its primary metric */
	ROLE_PRIMARY,
};

struct value {
	uint32_t run, phase, metric;
	enum role role;
	double value;
};

/* One variant's values of a metric in a phase of a workload: one for each trial, in their order. */
struct series {
	size_t workload, phase, metric, variant;
	enum role role;
	size_t count;
	double *values;
	const struct run **runs;
};

/* All zeros is empty. */
struct dataset {
	ARRAY(struct run) runs;
	ARRAY(struct value) values;
	ARRAY(struct metric) metrics;
	struct names phases, texts, metric_keys;

	/* Once arranged. The series are in the order of their first four members. */
	struct names variants, workloads;
	ARRAY(struct series) series;
};

/* A copy that lasts as long as the dataset, and is the same for equal texts. NULL stays NULL. */
const char *dataset_keep(struct dataset *d, const char *text);
/* The number of the metric with this name, stat and unit, which is added if it is new. */
uint32_t dataset_metric(struct dataset *d, const struct metric *m);
/* Gives each run its variant and workload, and turns the values into series. */
void dataset_arrange(struct dataset *d, const struct sides *sides, struct remarks *notes);
void dataset_free(struct dataset *d);

/* The end of the series from `first` on that differ only in their variant. */
const struct series *dataset_group_end(const struct dataset *d, const struct series *first);
/* Its metric, with the phase and workload if there are any. The caller frees it. */
char *dataset_series_label(const struct dataset *d, const struct series *s);

#endif
