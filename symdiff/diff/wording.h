/* The words and short numbers that the tables and the flame graph share. */
#pragma once

#include "common/output/table.h"
#include "symdiff/diff/diff.h"

#define DIFF_TEXT_SIZE 128

const char *diff_weight_text(const struct diff *d, double weight, char out[DIFF_TEXT_SIZE]);
/* Such as "+49.8%", or "new"; "" for NAN. */
const char *diff_percent_text(double percent, char out[DIFF_TEXT_SIZE]);
/* Such as "97.2%". */
const char *diff_share_text(double percent, char out[DIFF_TEXT_SIZE]);
/* Such as "-31.6 ms"; "" for NAN. */
const char *diff_difference_text(double ns, char out[DIFF_TEXT_SIZE]);
const char *diff_interval_text(const struct change *change, char out[DIFF_TEXT_SIZE]);
/* Only a real change has a colour. */
enum style diff_row_style(const struct diff_row *row);

/* Why some runs cannot be compared, as a clause; or NULL. The caller frees it. */
char *diff_unlike_endings(const struct diff *d);
/* One sentence each: what is compared, and what was found. The caller frees them. */
char *diff_heading(const struct diff *d);
char *diff_conclusion(const struct diff *d);
/* A paragraph above or below a table. Frees the text. */
void diff_print_line(const struct diff *d, struct out *out, enum style style, char *text);
