/* Every source. */
#pragma once

#include "record/source/core/source.h"

/* Ends with NULL. */
extern source_open_fn *const source_table[];
