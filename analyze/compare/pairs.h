/* Which variants are compared with which. */
#pragma once

#include "analyze/compare/judge.h"

/* Adds pairs that have no rows yet. Fails, listing the variants, for a name that is none. */
int pairs_choose(const struct dataset *d, const struct judge_options *options, struct judgement *j,
		 struct remarks *notes, struct error *err);
