/* --format folded: the weight of each distinct stack, as flame graph tools read it. */
#pragma once

#include "replay/dump/view.h"

int dump_folded(struct dump *d, struct error *err);
