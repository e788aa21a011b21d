/* Compares pairs of variants: a row for each workload, phase and metric that both have. */
#pragma once

#include "analyze/compare/dataset.h"
#include "common/stats/effect.h"

static const char *const method_names[] = { "hl", "bootstrap", NULL };

struct judge_options {
	enum method method;
	uint64_t seed;
	double tolerance_pct;
	const char *baseline;	   /* NULL for the first variant */
	ARRAY(const char *) pairs; /* each "BASELINE,CANDIDATE" */
};

struct comparison_row {
	const struct variant_series *baseline, *candidate;
	const struct metric *metric;
	enum role role;
	bool is_primary; /* over the whole run; it stands alone */
	bool is_paired;
	bool ended_unlike; /* the sides' runs did, so it has no interval and no verdict */
	size_t baseline_n, candidate_n; /* the values that were used */
	struct effect effect; /* its pct.p_value is corrected, unless the row is primary */
	enum verdict verdict;
};

/* Of a primary metric's ratios (or any metric's, if none is primary), over the workloads. */
struct geometric_mean {
	const struct metric *metric;
	size_t workloads;
	double change_pct;
	unsigned losses;
};

struct pair {
	size_t baseline, candidate;
	/* By workload and phase, each with its primary metrics first. */
	ARRAY(struct comparison_row) rows;
	ARRAY(struct geometric_mean) means;
	char *unjudged; /* why some primary metric could not be judged, or NULL */
};

/* All zeros is empty. There are no pairs if there is only one variant. */
struct judgement {
	ARRAY(struct pair) pairs;
};

int judge_dataset(const struct dataset *d, const struct judge_options *options, struct judgement *j,
		  struct remarks *notes, struct error *err);
void judgement_free(struct judgement *j);
/* The values that a row is judged on. Pairs are copied to *storage, which the caller frees. */
struct two_samples row_samples(const struct comparison_row *row, double **storage);

static inline bool row_has_interval(const struct comparison_row *row)
{
	return row->effect.pct.p_value >= 0;
}

static inline unsigned row_losses(const struct comparison_row *row)
{
	return row->baseline->losses | row->candidate->losses;
}

static inline bool row_has_single_runs(const struct comparison_row *row)
{
	return row->baseline->count == 1 && row->candidate->count == 1;
}

static inline bool row_is_worse(const struct comparison_row *row)
{
	return row->metric->higher_is_better ? row->effect.pct.estimate < 0
					     : row->effect.pct.estimate > 0;
}
