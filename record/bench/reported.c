#include "record/bench/reported.h"

#include <jansson.h>
#include <string.h>

#include "common/base/bytes.h"
#include "record/mp/line.h"

#define BLANKS " \t\r\n"
#define CHECKSUM "checksum"
#define MAX_DEPTH 32
#define MAX_NAME_BYTES 1024
/* Starts a string that stands for a number; the second is its spelling in JSON. */
#define NUMERAL_MARK '\1'
#define NUMERAL_START "\"\\u0001"

char *reported_last_line(char *text)
{
	for (char *end = text + strlen(text);;) {
		while (end > text && strchr(BLANKS, end[-1]))
			end--;
		*end = '\0';

		char *newline = memrchr(text, '\n', (size_t)(end - text));
		char *line = newline ? newline + 1 : text;
		if (strncmp(line, MP_MARK, strlen(MP_MARK)) != 0)
			return line;
		end = line;
	}
}

static size_t string_size(const char *quote)
{
	size_t size = 1;

	while (quote[size] && quote[size] != '"')
		size += quote[size] == '\\' && quote[size + 1] ? 2 : 1;
	return size + (quote[size] == '"');
}

/* Python and printf write these, although JSON has no such numbers. */
static bool is_not_finite(const char *word, size_t size)
{
	static const char *const words[] = { "nan", "inf", "infinity" };

	size -= *word == '-';
	word += *word == '-';
	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (size == strlen(words[i]) && !strncasecmp(word, words[i], size))
			return true;
	return false;
}

/* Jansson would refuse a 64-bit checksum or round it, and then two that differ could agree. So the
 * numbers pass through it as strings. */
static char *quote_numerals(const char *line)
{
	struct bytes out = { 0 };
	struct number ignored;

	for (size_t size; *line; line += size) {
		size = *line == '"' ? string_size(line) : strcspn(line, BLANKS "{}[]:,\"");

		bool is_key = size && line[size + strspn(line + size, BLANKS)] == ':';
		bool is_numeral =
			size && !is_key &&
			(number_scan(line, size, &ignored) == size || is_not_finite(line, size));
		size += !size;
		if (is_numeral)
			bytes_add(&out, NUMERAL_START, strlen(NUMERAL_START));
		bytes_add(&out, line, size);
		if (is_numeral)
			bytes_add(&out, "\"", 1);
	}
	bytes_add(&out, "", 1);
	return (char *)out.data;
}

static char *checksum_text(const json_t *checksum)
{
	char *text = json_dumps(checksum, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);

	for (char *at = text; at && (at = strstr(at, NUMERAL_START));) {
		char *digits = at + strlen(NUMERAL_START), *quote = digits + strcspn(digits, "\"");

		if (*quote)
			memmove(quote, quote + 1, strlen(quote));
		memmove(at, digits, strlen(digits) + 1);
	}
	return text;
}

static int add_number(struct reported *r, const char *name, const char *numeral, struct error *err)
{
	bool is_ours = !strcmp(name, RESULT_WALL) || !strcmp(name, RESULT_CPU) ||
		       !strcmp(name, RESULT_MAX_RSS);
	struct number value;

	if (!number_parse(numeral, &value))
		return 0;
	if (r->numbers.count == REPORTED_MAX_NUMBERS)
		return error_set(err, STATUS_FAILED, "it is over the limit of %d numbers",
				 REPORTED_MAX_NUMBERS);
	*ARRAY_ADD(r->numbers) =
		(struct reported_number){ xasprintf("%s%s", is_ours ? "report." : "", name),
					  value };
	return 0;
}

static int add_member(struct reported *r, const char *parent, const char *key, json_t *value,
		      int depth, struct error *err);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static int add_numbers(struct reported *r, const char *name, json_t *json, int depth,
		       struct error *err)
{
	const char *text = json_string_value(json), *key;
	json_t *member;
	size_t index;

	if (text)
		return *text == NUMERAL_MARK ? add_number(r, name, text + 1, err) : 0;
	json_object_foreach(json, key, member)
	{
		if (add_member(r, name, key, member, depth, err) < 0)
			return -1;
	}
	json_array_foreach(json, index, member)
	{
		char numeral[NUMBER_TEXT_SIZE];

		number_format(numeral, number_from_uint(index));
		if (add_member(r, name, numeral, member, depth, err) < 0)
			return -1;
	}
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int add_member(struct reported *r, const char *parent, const char *key, json_t *value,
		      int depth, struct error *err)
{
	AUTO_FREE char *name = xasprintf("%s%s%s", parent, depth ? "." : "", key);

	return depth == MAX_DEPTH || strlen(name) > MAX_NAME_BYTES
		       ? error_set(err, STATUS_FAILED,
				   "it is over the limit of %d levels, or of %d bytes in a name",
				   MAX_DEPTH, MAX_NAME_BYTES)
		       : add_numbers(r, name, value, depth + 1, err);
}

int reported_parse(struct reported *r, const char *line, struct error *err)
{
	reported_clear(r);
	if (line[strspn(line, BLANKS)] != '{')
		return 0;

	AUTO_FREE char *quoted = quote_numerals(line);
	json_error_t problem;
	json_t *object = json_loads(quoted, JSON_REJECT_DUPLICATES, &problem);
	if (!object) {
		const char *near = strstr(problem.text, " near ");

		return error_set(err, STATUS_FAILED, "it is not valid JSON (%.*s): %.300s",
				 near ? (int)(near - problem.text) : JSON_ERROR_TEXT_LENGTH,
				 problem.text, line);
	}
	if (json_object_get(object, CHECKSUM))
		r->checksum = checksum_text(json_object_get(object, CHECKSUM));
	json_object_del(object, CHECKSUM);

	int rc = add_numbers(r, "", object, 0, err);
	json_decref(object);
	return rc < 0 ? -1 : 1;
}

const struct number *reported_find(const struct reported *r, const char *name)
{
	for (size_t i = 0; i < r->numbers.count; i++)
		if (!strcmp(r->numbers.items[i].name, name))
			return &r->numbers.items[i].value;
	return NULL;
}

void reported_clear(struct reported *r)
{
	for (size_t i = 0; i < r->numbers.count; i++)
		free(r->numbers.items[i].name);
	free(r->numbers.items);
	free(r->checksum);
	*r = (struct reported){ 0 };
}
