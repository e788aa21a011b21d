/* --info: what each run is and holds, as text or as one JSON object. */
#pragma once

#include "replay/dump/view.h"

int dump_info(struct dump *d, struct error *err);
