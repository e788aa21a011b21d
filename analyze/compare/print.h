/* The report: rows for programs, or tables for people. */
#ifndef ANALYZE_COMPARE_PRINT_H
#define ANALYZE_COMPARE_PRINT_H

#include "analyze/compare/judge.h"
#include "common/output/out.h"

enum print_format { PRINT_TABLE, PRINT_CSV, PRINT_JSON, PRINT_MARKDOWN };

extern const char *const print_format_names[], *const print_method_names[];

struct printing {
	struct out *out;
	enum print_format format;
	bool show_all, describes_variants; /* in a table */
	const struct judge_options *options;
	const struct dataset *d;
	const struct judgement *judgement;
	const struct remarks *notes;
};

/* CSV or JSON. */
void print_rows(const struct printing *p);
/* A table or Markdown, with the notes under it. */
void print_tables(const struct printing *p);

#endif
