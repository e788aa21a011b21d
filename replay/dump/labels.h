/* --labels: where phases start, and ranges begin and end. */
#pragma once

#include "replay/dump/view.h"

int dump_labels(struct dump *d, struct error *err);
