/* Names for the columns of a table that has no header. */
#pragma once

#include "record/import/sheet.h"

/* Gives a header with commas, to be freed. Of nvidia-smi's columns, some can be told by their
 * cells. */
char *headless_header(const struct import *im, const struct sheet_layout *layout,
		      bool is_nvidia_smi);
