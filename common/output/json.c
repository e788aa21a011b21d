#include "common/output/json.h"

#include "common/output/escape.h"

static void begin_value(struct json *j, const char *key)
{
	if (j->needs_comma)
		out_char(j->out, ',');
	if (j->starts_line)
		out_char(j->out, '\n');
	if (key) {
		out_json_text(j->out, key);
		out_char(j->out, ':');
	}
	j->needs_comma = true;
	j->starts_line = false;
}

void json_open(struct json *j, const char *key, char bracket)
{
	begin_value(j, key);
	out_char(j->out, bracket);
	j->needs_comma = false;
}

void json_close(struct json *j, char bracket)
{
	j->needs_comma = false;
	begin_value(j, NULL);
	out_char(j->out, bracket);
}

struct json *json_line(struct json *j)
{
	j->starts_line = true;
	return j;
}

void json_put_raw(struct json *j, const char *key, const char *text)
{
	begin_value(j, key);
	out_text(j->out, text);
}

void json_put_text(struct json *j, const char *key, const char *text)
{
	begin_value(j, key);
	(text ? out_json_text : out_text)(j->out, text ? text : "null");
}

void json_put_number(struct json *j, const char *key, struct number n)
{
	begin_value(j, key);
	out_number(j->out, n);
}

void json_put_double(struct json *j, const char *key, double value, int digits)
{
	begin_value(j, key);
	out_json_double(j->out, value, digits);
}
