/* One execution of a command: one run of the log. */
#pragma once

#include "record/bench/bench.h"

int trial_run(struct bench *b, struct trial *t, struct error *err);
