/* What a report is printed from. */
#pragma once

#include "analyze/compare/judge.h"
#include "common/output/out.h"

struct printing {
	struct out *out;
	enum format format;
	bool show_all, describes_variants; /* in a table */
	const struct judge_options *options;
	const struct dataset *d;
	const struct judgement *judgement;
	const struct remarks *notes;
};
