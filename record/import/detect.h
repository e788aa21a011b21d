/* Finds an input's format from its content. */
#ifndef RECORD_IMPORT_DETECT_H
#define RECORD_IMPORT_DETECT_H

#include "record/import/import.h"

/* Fills im->head and sets im->format. */
int detect_format(struct import *im, struct error *err);
/* The first format whose `owns_line` takes this line, or NULL. */
const struct import_format *detect_line_owner(const char *line);

#endif
