/* --samples: a row for each sample, with its innermost frame and a column for each tag. */
#pragma once

#include "replay/dump/view.h"

int dump_samples(struct dump *d, struct error *err);
