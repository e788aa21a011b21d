/* Turns a log's runs into a dataset: a value for each run, phase and metric that is wanted. */
#pragma once

#include "analyze/compare/dataset.h"
#include "analyze/figures/derive.h"
#include "common/cli/input.h"

/* All zeros wants every result, and every stream's usual figure. */
struct wanted {
	struct selection metrics, streams, higher_is_better;
	struct derivations derivations;
	int64_t max_gap_ns;
	bool fold_numbers;
};

/* Fails if something that is wanted by name is in no run. */
int collect_runs(struct input *in, struct wanted *wanted, struct dataset *d, struct remarks *notes,
		 struct error *err);
