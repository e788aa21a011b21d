/* Names for the columns of a table that has no header. */
#pragma once

#include "record/import/csv_reader.h"

/* Gives a header with commas, to be freed. Of nvidia-smi's columns, some can be told by their
 * cells. */
char *headless_header(const struct import *im, const struct csv_layout *layout, bool is_nvidia_smi);
