#include "record/import/json.h"

#include <ctype.h>
#include <string.h>

#define CUT_SHORT "the JSON object that starts there is cut short"

/* Finds where an object ends, since Jansson would read past that and so wait on a live pipe. */
struct object_text {
	struct bytes text;
	size_t word_start;
	size_t items_end; /* of the last whole item of a list in the outermost object, or 0 */
	bool keeps_items; /* if the object is cut short */
	uint64_t first_line;
	int depth;
	uint64_t in_array; /* a bit for each level, the innermost lowest */
	bool in_string, escaped;
};

/* Python and Google Benchmark write these, though JSON has no such words. */
static void replace_non_finite(struct object_text *o)
{
	static const char *const words[] = { "nan", "inf", "infinity" };
	const char *word = (const char *)o->text.data + o->word_start;
	size_t size = o->text.size - o->word_start, sign = size && *word == '-';

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (size - sign == strlen(words[i]) &&
		    !strncasecmp(word + sign, words[i], size - sign)) {
			o->text.size = o->word_start;
			bytes_add(&o->text, "null", 4);
			return;
		}
	}
}

/* perf prints numbers in the user's locale. Outside arrays, no digit can follow a real comma. */
static void replace_decimal_comma(struct object_text *o)
{
	uint8_t *end = o->text.data + o->text.size;

	if (o->text.size >= 2 && end[-1] == ',' && isdigit(end[-2]))
		end[-1] = '.';
}

static void add_byte(struct object_text *o, char c)
{
	bool in_word = !o->in_string && (isalnum((unsigned char)c) || c == '-');

	if (!in_word && o->text.size > o->word_start)
		replace_non_finite(o);
	if (!o->in_string && !(o->in_array & 1) && isdigit((unsigned char)c))
		replace_decimal_comma(o);
	*bytes_room(&o->text, 1) = (uint8_t)c;
	o->text.size++;
	if (!in_word)
		o->word_start = o->text.size;
	if (o->in_string) {
		o->in_string = o->escaped || c != '"';
		o->escaped = !o->escaped && c == '\\';
	} else {
		o->in_string = c == '"';
		if (c == '{' || c == '[') {
			o->depth++;
			o->in_array = o->in_array << 1 | (c == '[');
		} else if (c == '}' || c == ']') {
			o->depth--;
			o->in_array >>= 1;
			if (o->depth == 2 && o->in_array & 1)
				o->items_end = o->text.size;
		}
	}
}

/* A monitor that was killed and started again leaves half an object, and then a new one. */
static bool starts_afresh(const struct object_text *o, char c)
{
	size_t size = o->text.size;

	if (c != '{' || !size || o->text.data[size - 1] != '\n')
		return false;
	while (isspace(o->text.data[size - 1]))
		size--;
	return o->in_string || (!(o->in_array & 1) && o->text.data[size - 1] != ':');
}

/* Benchmarks write each result as it comes, so one that crashed leaves those before the crash. */
static int close_after_items(struct import *im, struct object_text *o)
{
	static const char ending[] = "],\"" INFO_IMPORT_CUT_SHORT "\":true}";

	import_warn(im, 0, "it is cut short; the results before the cut are kept");
	o->text.size = o->items_end;
	bytes_add(&o->text, ending, strlen(ending));
	return 1;
}

static int gather(struct import *im, struct object_text *o, struct error *err)
{
	const char *data;
	ssize_t size;

	while ((size = text_peek(im->text, &data, err)) > 0) {
		size_t used = 0;

		if (!o->depth && *data != '{') {
			const char *start = memchr(data, '{', (size_t)size);

			text_take(im->text, (size_t)(start ? start - data : size));
			continue;
		}
		if (starts_afresh(o, *data)) {
			import_skip(im, o->first_line, CUT_SHORT);
			*o = (struct object_text){ .text = { o->text.data, 0, o->text.capacity },
						   .keeps_items = o->keeps_items };
		}
		if (!o->depth)
			o->first_line = text_line_number(im->text);
		do
			add_byte(o, data[used++]);
		while (used < (size_t)size && o->depth && o->depth <= JSON_MAX_DEPTH &&
		       !starts_afresh(o, data[used]));
		text_take(im->text, used);
		if (o->depth > JSON_MAX_DEPTH || o->text.size > JSON_MAX_OBJECT_BYTES)
			return import_fail(im, o->first_line, err,
					   "a JSON object is over the limit of %d levels or %u MiB",
					   JSON_MAX_DEPTH, JSON_MAX_OBJECT_BYTES >> 20);
		if (!o->depth)
			return 1;
	}
	if (!size && o->depth && o->keeps_items && o->items_end)
		return close_after_items(im, o);
	if (!size && o->depth)
		import_skip(im, o->first_line, CUT_SHORT);
	return (int)size;
}

static int next_object(struct import *im, json_t **object, bool skips_bad, struct error *err)
{
	int got = 1;

	for (*object = NULL; got > 0 && !*object;) {
		struct object_text o = { .keeps_items = !skips_bad };
		json_error_t cause;

		got = gather(im, &o, err);
		if (got > 0)
			*object = json_loadb((const char *)o.text.data, o.text.size,
					     JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &cause);
		free(o.text.data);
		if (got <= 0 || *object)
			break;

		uint64_t line = o.first_line + (uint64_t)(cause.line > 0 ? cause.line - 1 : 0);
		if (!skips_bad)
			return import_fail(im, line, err, "bad JSON: %s", cause.text);
		import_skip(im, line, "bad JSON: %s", cause.text);
	}
	return got;
}

int import_json_next_record(struct import *im, json_t **object, struct error *err)
{
	return next_object(im, object, true, err);
}

int import_json_each(struct import *im, int (*take)(struct import *, json_t *, struct error *),
		     struct error *err)
{
	json_t *object;
	int rc;

	while ((rc = next_object(im, &object, false, err)) > 0) {
		rc = take(im, object, err);
		json_decref(object);
		if (rc < 0)
			break;
	}
	return rc;
}

void import_json_mark_if_cut(struct import *im, const json_t *root)
{
	if (json_object_get(root, INFO_IMPORT_CUT_SHORT))
		log_set_info(im->log, INFO_IMPORT_CUT_SHORT, "true");
}

const char *import_json_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

bool import_json_number(const json_t *value, struct number *out)
{
	if (json_is_string(value))
		return number_parse(json_string_value(value), out);
	if (!json_is_number(value))
		return false;
	*out = number_from_double(json_number_value(value));
	return true;
}

static bool has_key(const char *line, const char *key)
{
	size_t size = strlen(key);

	for (const char *at = strchr(line, '"'); at; at = strchr(at + 1, '"'))
		if (!strncmp(at + 1, key, size) && at[size + 1] == '"' &&
		    at[size + 2 + strspn(at + size + 2, " \t")] == ':')
			return true;
	return false;
}

bool head_has_json_key(const struct head *head, const char *key)
{
	bool in_json = false;

	for (size_t i = 0; i < head->lines.count; i++) {
		const char *line = head->lines.items[i];

		in_json |= line[strspn(line, " \t[")] == '{';
		if (in_json && has_key(line, key))
			return true;
	}
	return false;
}
