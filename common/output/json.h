/* Writes nested JSON, and keeps track of the commas. A key of NULL is for an item of an array. */
#pragma once

#include "common/output/out.h"

/* Set `out` and zero the rest. */
struct json {
	struct out *out;
	bool needs_comma, starts_line;
};

/* `bracket` is one of { [ } ]. */
void json_open(struct json *j, const char *key, char bracket);
void json_close(struct json *j, char bracket);
/* Puts what comes next on a new line. Returns j. */
struct json *json_line(struct json *j);

/* NULL is null. */
void json_put_text(struct json *j, const char *key, const char *text);
/* Text that is JSON already, such as a number, "true" or "null". */
void json_put_raw(struct json *j, const char *key, const char *text);
void json_put_number(struct json *j, const char *key, struct number n);
/* NAN is null. */
void json_put_double(struct json *j, const char *key, double value, int digits);

static inline void json_put_count(struct json *j, const char *key, uint64_t count)
{
	json_put_number(j, key, number_from_uint(count));
}

static inline void json_put_bool(struct json *j, const char *key, bool value)
{
	json_put_raw(j, key, value ? "true" : "false");
}
