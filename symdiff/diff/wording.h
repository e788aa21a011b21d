/* The words and short numbers that the table and the flame graph share. */
#pragma once

#include "symdiff/diff/diff.h"

#define DIFF_TEXT_SIZE 128

const char *diff_weight_text(const struct diff *d, double weight, char out[DIFF_TEXT_SIZE]);
/* Such as "+49.8%", or "new"; "" for NAN. */
const char *diff_percent_text(double percent, char out[DIFF_TEXT_SIZE]);
/* One sentence each: what is compared, and what was found. The caller frees them. */
char *diff_heading(const struct diff *d);
char *diff_conclusion(const struct diff *d);
