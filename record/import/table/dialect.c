#include "record/import/table/dialect.h"

const struct dialect plain_dialect = {
	.rules =
		(const struct column_rule[]){
			{ "gpu_id|gpu_index|gpu_idx|gpuid|device_id|device_index",
			  .flags = RULE_DEVICE },
			{ "pstate|*_pstate|*_throttle|*_throttle_reasons", .kind = KIND_STATE },
			{ 0 },
		},
};
