/* Formats that are known but not read. */
#pragma once

#include "record/import/text.h"

/* What the input is and how to get a format that is read instead; or NULL if it is none of them. */
const char *unread_format_advice(const struct head *head);
