#include "record/import/row.h"

#include <csv.h>
#include <strings.h>

#include "common/output/escape.h"
#include "record/import/encoding.h"
#include "record/import/text.h"

#define BLANKS " \t"
#define FULL_WIDTH_SIZE 3 /* bytes of UTF-8 */

static void add_cell(struct text_row *row, char *start, char *end)
{
	while (start < end && (*start == ' ' || *start == '\t'))
		start++;
	/* NULs after a word are padding. After a digit they may be where the rest of it was. */
	if (end - start > 1 && end[-1] == TEXT_DAMAGE && !strchr("0123456789.,+- ", end[-2]))
		end--;
	while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	*end = '\0';
	*ARRAY_ADD(row->cells) = start;
}

static void split_words(struct text_row *row, char *text)
{
	char *rest;

	for (char *word = strtok_r(text, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest))
		add_cell(row, word, word + strlen(word));
}

/* A list in brackets, such as amd-smi's [0, 0], is one cell even without quotes. */
static char *cell_end(char *start, char separator)
{
	char *close = *start == '[' ? strchr(start, ']') : NULL;

	while (close && close[1] == ']')
		close++;
	if (close && (close[1] == separator || !close[1]))
		return close + 1;
	return strchrnul(start, separator);
}

static void split_plain(struct text_row *row, char *text, char separator)
{
	for (bool more = true; more;) {
		char *end = cell_end(text, separator);

		more = *end;
		add_cell(row, text, end);
		text = end + 1;
	}
}

/* The store has room for all the cells, so it does not move. */
static void take_cell(void *text, size_t size, void *context)
{
	struct text_row *row = context;
	char *start = (char *)row->store.data + row->store.size;

	if (size)
		memcpy(start, text, size);
	row->store.size += size + 1;
	add_cell(row, start, start + size);
}

static int is_space(unsigned char c)
{
	return c == ' ';
}

static bool split_quoted(struct text_row *row, const char *text, size_t size, char separator)
{
	struct csv_parser parser;

	csv_init(&parser, 0);
	csv_set_delim(&parser, (unsigned char)separator);
	csv_set_space_func(&parser, is_space);
	csv_parse(&parser, text, size, take_cell, NULL, row);

	/* Outside quotes, a separator ends the last cell. */
	size_t count = row->cells.count;
	csv_parse(&parser, &separator, 1, take_cell, NULL, row);
	bool is_closed = row->cells.count > count;
	if (!is_closed)
		csv_fini(&parser, take_cell, NULL, row);
	csv_free(&parser);
	return is_closed;
}

static bool is_ascii(const char *text)
{
	while (*text && (uint8_t)*text < 0x80)
		text++;
	return !*text;
}

/* As UTF-8, with plain spaces for Windows-1252's no-break ones. The caller frees it. */
static char *clean_text(const char *text)
{
	static iconv_t windows;
	struct bytes clean = { 0 };

	if (!text_is_utf8(text) && (windows || (windows = encoding_open("CP1252"))))
		encoding_convert(windows, 1, text, strlen(text) + 1, &clean);
	else
		bytes_add(&clean, text, strlen(text) + 1);

	char *to = (char *)clean.data;
	for (const char *at = to; *at; at++) {
		bool is_no_break = !strncmp(at, "\u00a0", 2);

		at += is_no_break;
		*to++ = is_no_break ? ' ' : *at;
	}
	*to = '\0';
	return (char *)clean.data;
}

static bool split_utf8(struct text_row *row, const char *text, char separator)
{
	size_t size = strlen(text);

	row->cells.count = row->store.size = 0;

	char *copy = (char *)bytes_room(&row->store, size + 2);
	if (separator != ' ' && memchr(text, '"', size))
		return split_quoted(row, text, size, separator);
	memcpy(copy, text, size + 1);
	if (separator == ' ')
		split_words(row, copy);
	else
		split_plain(row, copy, separator);
	return true;
}

/* The ASCII character whose full-width form, U+FF01 to U+FF5E, starts the text; or 0. */
static char narrow_form(const char *text)
{
	const uint8_t *b = (const uint8_t *)text;
	int code = b[0] == 0xef && (b[1] == 0xbc || b[1] == 0xbd) && b[2]
			   ? (b[1] & 1) << 6 | (b[2] & 0x3f)
			   : 0;

	return code && code <= '~' - ' ' ? (char)(' ' + code) : 0;
}

/* East Asian input methods type ASCII at full width. Text in other scripts keeps its punctuation.
 */
static void narrow_cell(char *cell)
{
	for (const char *at = cell; *at; at += narrow_form(at) ? FULL_WIDTH_SIZE : 1)
		if ((uint8_t)*at >= 0x80 && !narrow_form(at))
			return;
	for (const char *at = cell;; cell++) {
		char narrow = narrow_form(at);

		*cell = narrow ? narrow : *at;
		if (!*cell)
			return;
		at += narrow ? FULL_WIDTH_SIZE : 1;
	}
}

bool row_split(struct text_row *row, const char *text, char separator)
{
	if (is_ascii(text))
		return split_utf8(row, text, separator);

	AUTO_FREE char *converted = clean_text(text);
	bool is_closed = split_utf8(row, converted, separator);

	for (size_t i = 0; i < row->cells.count; i++)
		narrow_cell(row->cells.items[i]);
	return is_closed;
}

bool row_split_aligned(struct text_row *row, const char *text, const char *heading)
{
	size_t size = strlen(text);

	row->cells.count = row->store.size = 0;

	char *copy = memcpy(bytes_room(&row->store, size + 1), text, size + 1);
	for (size_t start = 0, next; heading[start]; start = next) {
		next = start + strcspn(heading + start, " ");
		next += strspn(heading + next, " ");

		size_t end = heading[next] && next <= size ? next - 1 : size;
		char *cell = copy + (start < size ? start : size);
		if (end < size && text[end] != ' ')
			return false;
		add_cell(row, cell, copy + end);
		if (*row->cells.items[row->cells.count - 1] && *cell == ' ')
			return false;
	}
	return true;
}

/* Cell `index` ends in a time of day, and the next one starts with 3, 6 or 9 digits. */
static bool splits_time(const struct text_row *row, size_t index)
{
	const char *time = row->cells.items[index], *fraction = row->cells.items[index + 1];
	size_t size = strlen(time), digits = strspn(fraction, "0123456789");

	return size >= 8 && time[size - 3] == ':' && time[size - 6] == ':' &&
	       fraction == time + size + 1 && digits && digits % 3 == 0 &&
	       strchr("+-Z", fraction[digits]);
}

void row_mend_time(struct text_row *row, size_t width)
{
	for (size_t i = 0; i < width && row_width(row) == width + 1; i++) {
		if (splits_time(row, i)) {
			row->cells.items[i + 1][-1] = '.';
			row_remove(row, i + 1);
		}
	}
}

void row_copy(struct text_row *to, const struct text_row *from)
{
	size_t size = 0;

	for (size_t i = 0; i < from->cells.count; i++)
		size += strlen(from->cells.items[i]) + 1;
	to->cells.count = to->store.size = 0;
	to->lead = from->lead;

	char *at = (char *)bytes_room(&to->store, size);
	for (size_t i = 0; i < from->cells.count; i++) {
		*ARRAY_ADD(to->cells) = at;
		at = stpcpy(at, from->cells.items[i]) + 1;
	}
}

void row_remove(struct text_row *row, size_t index)
{
	memmove(&row->cells.items[index], &row->cells.items[index + 1],
		(--row->cells.count - index) * sizeof(char *));
}

void row_free(struct text_row *row)
{
	free(row->cells.items);
	free(row->store.data);
	*row = (struct text_row){ 0 };
}

size_t row_find(const struct text_row *row, const char *text)
{
	for (size_t i = 0; i < row->cells.count; i++)
		if (!strcasecmp(row->cells.items[i], text))
			return i;
	return NAMES_NONE;
}

size_t row_width(const struct text_row *row)
{
	size_t width = row->cells.count;

	while (width && !*row->cells.items[width - 1])
		width--;
	return width;
}

bool row_equals(const struct text_row *a, const struct text_row *b)
{
	size_t width = row_width(a);

	if (width != row_width(b))
		return false;
	for (size_t i = 0; i < width; i++)
		if (strcmp(a->cells.items[i], b->cells.items[i]) != 0)
			return false;
	return true;
}
