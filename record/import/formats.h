/* The table of formats that gpuimport reads. */
#pragma once

#include "record/import/import.h"

/* In the order in which they are tried; NULL ends it. */
extern const struct import_format *const import_formats[];
