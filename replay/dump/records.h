/* The raw readings, or the labels, a row each. */
#pragma once

#include "replay/dump/view.h"

int dump_readings(struct dump *d, struct error *err);
int dump_labels(struct dump *d, struct error *err);
