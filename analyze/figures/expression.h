/* --derive NAME=EXPR: arithmetic on the figures of streams and on results. */
#pragma once

#include "common/value/accumulator.h"

/* A stream's figure or a result, as the expression names it. */
struct term {
	char *name;
	enum figure figure; /* MEAN, TOTAL, MIN or MAX */
	bool is_bare;	    /* written with no function around it */
};

struct instruction {
	char operation; /* + - * /, or: n negate, c constant, d duration, t term */
	double constant;
	size_t term;
};

struct expression {
	char *name;
	char *unit; /* from "NAME[UNIT]=", else empty */
	ARRAY(struct term) terms;
	ARRAY(struct instruction) program; /* in postfix order */
};

/* Reads NAME=EXPR into *e, which expression_free() releases even after a failure. */
int expression_parse(struct expression *e, const char *text, struct error *err);
/* values holds one for each term. NAN if one of them is, or on a division by zero. */
double expression_evaluate(const struct expression *e, const double *values, double duration_s);
/* Must this name be written as {name}? */
bool expression_needs_braces(const char *name);
void expression_free(struct expression *e);
