/* The result: a row for each function, under each value of --by. */
#ifndef SYMDIFF_DIFF_DIFF_H
#define SYMDIFF_DIFF_DIFF_H

#include "common/output/out.h"
#include "common/stats/verdict.h"
#include "symdiff/diff/profile.h"

struct diff_group {
	const char *value; /* "" for samples without the tag, and without --by */
	double weights[SIDE_COUNT];
	size_t runs[SIDE_COUNT];
	size_t rank; /* in the order of the values */
};

struct diff_row {
	const struct diff_group *group;
	const struct function *function;
	double weights[SIDE_COUNT], shares_pct[SIDE_COUNT], per_run[SIDE_COUNT];
	struct change change; /* of the weight per run, in percent */
	bool has_verdict;     /* one run on a side gives none */
	enum verdict verdict;
};

struct diff {
	const struct profile *profile;
	const struct diff_settings *settings;
	struct diff_group *groups;   /* numbered as the profile's; some may have no weight */
	ARRAY(struct diff_row) rows; /* by group, and then in the order asked for */
};

void diff_compute(struct diff *d, const struct profile *p, const struct diff_settings *s);
void diff_free(struct diff *d);

static inline bool diff_row_is_change(const struct diff_row *row)
{
	return row->verdict == VERDICT_HIGHER || row->verdict == VERDICT_LOWER;
}

/* Whether --top lets the row through. Real changes always pass. */
bool diff_shows_row(const struct diff *d, size_t index);

void diff_print_report(const struct diff *d, struct out *out); /* CSV or JSON */
void diff_print_table(const struct diff *d, struct out *out);  /* plain or Markdown */
void diff_print_flame_graph(const struct diff *d, struct out *out);

/* For people, in each of those three. */
#define DIFF_TEXT_SIZE 128
const char *diff_weight_text(const struct diff *d, double weight, char out[DIFF_TEXT_SIZE]);
/* Such as "+49.8%", or "new"; "" for NAN. */
const char *diff_percent_text(double percent, char out[DIFF_TEXT_SIZE]);
/* One sentence each: what is compared, and what was found. The caller frees them. */
char *diff_heading(const struct diff *d);
char *diff_conclusion(const struct diff *d);

#endif
