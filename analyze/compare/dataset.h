/* Every run's figures, and the same arranged as a series for each variant. */
#pragma once

#include "analyze/compare/loss.h"
#include "analyze/compare/metric.h"
#include "analyze/compare/remarks.h"
#include "common/run/replicates.h"

#define DATASET_MAX_VALUES 20000000
#define WHOLE_RUN 0 /* the number of the phase (all) */

enum role {
	ROLE_OTHER,
	ROLE_LOAD, /* what a benchmark of load is about, beside its primary metric */
	ROLE_PRIMARY,
};

struct value {
	uint32_t run, phase, metric;
	enum role role : 8;
	unsigned losses : 8;
	double value;
};

/* One variant's values of a metric in a phase of a workload: one for each trial, in their order. */
struct variant_series {
	size_t workload, phase, metric, variant;
	enum role role;
	unsigned losses; /* of any of its runs */
	size_t count;
	size_t run_count;     /* more than `count` if runs share a trial */
	size_t unlike_trials; /* whose runs are too far apart to be repeats */
	double *values;
	const struct run_identity **runs;
};

/* All zeros is empty. */
struct dataset {
	struct run_set set;
	ARRAY(struct value) values;
	ARRAY(struct metric) metrics;
	struct names phases, texts, metric_keys;
	bool has_summaries; /* some run stands for many that its file did not keep */

	/* Once arranged. The series are in the order of their first four members. */
	ARRAY(struct variant_series) series;
	ARRAY(struct run_endings) endings;
	struct names ending_keys; /* a workload and a variant, numbered as `endings` is */
};

/* The number of the metric with this name, stat and unit, which is added if it is new. */
uint32_t dataset_metric(struct dataset *d, const struct metric *m);
/* Gives each run its variant and workload, and turns the values into series. */
void dataset_arrange(struct dataset *d, const struct sides *sides, struct remarks *notes);
void dataset_free(struct dataset *d);

/* Of a variant's runs of a workload, even those that gave no figures. NULL if it has none. */
const struct run_endings *dataset_endings(const struct dataset *d, size_t workload, size_t variant);
/* The end of the series from `first` on that differ only in their variant. */
const struct variant_series *dataset_group_end(const struct dataset *d,
					       const struct variant_series *first);
/* Its metric, with the phase and workload if there are any. The caller frees it. */
char *dataset_series_label(const struct dataset *d, const struct variant_series *s);
