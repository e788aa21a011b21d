/* --report: the JSON object that a command prints as its last line. */
#pragma once

#include "common/base/alloc.h"
#include "common/base/number.h"

#define REPORTED_MAX_BYTES (1 << 20)
#define REPORTED_MAX_NUMBERS 4096
#define REPORTED_SECONDS "seconds"

struct reported_number {
	char *name; /* nested ones are joined by dots: gpu.ms, passes.0 */
	struct number value;
};

/* All zeros is an empty one. */
struct reported {
	ARRAY(struct reported_number) numbers;
	char *checksum; /* as JSON with its keys sorted; NULL if there is none */
};

/*
 * Where the last line that is neither blank nor an #MP: line starts. It ends that line with a NUL.
 */
char *reported_last_line(char *text);
/* Returns 1, 0 for a line that is not meant as an object, or -1. */
int reported_parse(struct reported *r, const char *line, struct error *err);
/* NULL if it has no such number. */
const struct number *reported_find(const struct reported *r, const char *name);
void reported_clear(struct reported *r);
