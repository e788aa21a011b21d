/* Has gpusymbolize name the samples. The input is copied first, so that it survives a refusal. */
#pragma once

#include "replay/dump/view.h"

/* Takes in the whole input, so that dump_next() gives its samples with the names to be had. */
int dump_name_samples(struct dump *d, struct error *err);
void dump_drop_copy(struct dump *d);
