/* What the user asked of gpusymdiff. */
#ifndef SYMDIFF_DIFF_SETTINGS_H
#define SYMDIFF_DIFF_SETTINGS_H

#include "common/cli/sides.h"
#include "common/cli/where.h"

#define MOST_TESTS 32

enum side { SIDE_BASE, SIDE_HEAD, SIDE_COUNT };

enum attribution { TO_INNERMOST, TO_ENCLOSING, TO_INCLUSIVE };
enum row_order { ORDER_BY_CHANGE, ORDER_BY_SHARE };
enum diff_format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_SVG };

/* In the order of the enum; NULL ends it. */
extern const char *const attribution_names[];

struct diff_settings {
	struct sides operands;
	ARRAY(char *) objects[SIDE_COUNT];
	ARRAY(char *) debug_folders;
	struct tag_tests where;
	const char *by, *event; /* NULL if not given */
	enum attribution attribution;
	enum row_order order;
	enum diff_format format;
	int64_t top; /* rows for each value of `by`, beside real changes; 0 for all */
	double tolerance_pct;
};

#endif
