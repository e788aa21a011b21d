/* What the user asked of gpusymdiff. */
#pragma once

#include "common/cli/sides.h"
#include "common/output/out.h"
#include "common/run/tag_test.h"

#define MAX_TESTS 32

enum side { SIDE_BASE, SIDE_HEAD, SIDE_COUNT };

enum attribution { TO_INNERMOST, TO_ENCLOSING, TO_INCLUSIVE };
enum row_order { ORDER_BY_CHANGE, ORDER_BY_SHARE };
static const char *const attribution_names[] = { "innermost", "enclosing", "inclusive", NULL };

struct diff_settings {
	struct sides operands;
	ARRAY(char *) objects[SIDE_COUNT];
	ARRAY(char *) debug_folders;
	struct tag_tests where;
	const char *by, *event, *per; /* NULL if not given */
	bool wants_kernels, exact_names, folds_numbers;
	enum attribution attribution;
	enum row_order order;
	enum format format;
	int64_t top; /* rows for each group, beside real changes; 0 for all, -1 for the default */
	double tolerance_pct;
};

static inline bool format_is_for_people(enum format format)
{
	return format == FORMAT_TABLE || format == FORMAT_MARKDOWN;
}

/* Does the tag hold the name of a phase or a range? Accepts NULL. */
static inline bool is_label_tag(const char *key)
{
	return key && (!strcmp(key, "phase") || !strcmp(key, "range"));
}
