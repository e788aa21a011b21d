/* Finds an input's format from its content. */
#pragma once

#include "record/import/import.h"

/* Fills im->head and sets im->format. */
int detect_format(struct import *im, struct error *err);
/* Gives the format of that name, or NULL and an error that lists the formats. */
const struct import_format *import_format_named(const char *name, struct error *err);
