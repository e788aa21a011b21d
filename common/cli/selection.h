/* -e GLOB[,GLOB]: which streams a tool works on. */
#pragma once

#include "common/base/intern.h"
#include "common/log/model.h"

struct pattern {
	char *text;
	bool matched;
};

/* All zeros selects everything. */
struct selection {
	ARRAY(struct pattern) patterns;
	struct names offered;
};

/* Splits a list at its commas, but for those inside the slashes of a perf event. */
int selection_add(struct selection *s, const char *list, struct error *err);
/* The index of the first pattern to match the name or its alias (0 if there are none), or -1. */
int selection_offer(struct selection *s, const char *name, const char *alias);
/* Fails, listing what there is, if a pattern has matched nothing that was offered. */
int selection_check(const struct selection *s, struct error *err);
void selection_free(struct selection *s);

bool pattern_is_glob(const char *pattern);
/* A name always matches itself, even if it holds a wildcard or a bracket. */
bool pattern_matches(const char *pattern, const char *name);
/* Fails with "no WHAT matches 'WANTED'", and lists the names that there are. */
int error_no_match(struct error *err, const char *what, const char *wanted,
		   const struct names *known);
