#include "record/import/text.h"

#include <inttypes.h>
#include <string.h>

#include "record/import/encoding.h"

#define READ_SIZE (128u << 10)
#define BOM "\xef\xbb\xbf"
#define BOM_SIZE 3
#define SIGNATURE_SIZE 6
#define UTF16_UNIT 2
#define ESCAPE '\033'
#define NO_BREAK_SPACE "\u00a0"
#define MAX_COLOR_CODE 64

struct text {
	const char *name;
	log_read_fn *read;
	void *context;
	bool has_encoding;
	iconv_t utf16;	      /* NULL for UTF-8 */
	struct bytes raw;     /* read, but not yet decoded */
	struct bytes decoded; /* unread from `position`, with no newline before `searched` */
	struct bytes held; /* may start a color code or a no-break space, as the next read tells */
	size_t position, searched, head_end;
	uint64_t lines_read;
	char last_byte;
	bool at_end;
};

struct text *text_new(const char *name, log_read_fn *read, void *context)
{
	struct text *t = xcalloc(1, sizeof(*t));

	*t = (struct text){ .name = name, .read = read, .context = context, .last_byte = '\n' };
	bytes_room(&t->decoded, 1);
	return t;
}

void text_free(struct text *t)
{
	if (!t)
		return;
	if (t->utf16)
		iconv_close(t->utf16);
	free(t->raw.data);
	free(t->held.data);
	free(t->decoded.data);
	free(t);
}

static bool starts_with(const struct bytes *b, const char *signature)
{
	return b->size >= strlen(signature) && !memcmp(b->data, signature, strlen(signature));
}

static int choose_encoding(struct text *t, struct error *err)
{
	static const char *const packed[][2] = {
		{ "\3757zXZ", "is compressed; pipe it through xzcat" },
		{ "\x28\xb5\x2f\xfd", "is compressed; pipe it through zstdcat" },
		{ "PK\3\4", "is a ZIP archive or a workbook; unpack it, or save it as CSV" },
		{ "BZh91AY", "is compressed; pipe it through bzcat" },
		{ "\xd0\xcf\x11\xe0", "is a workbook; save it as CSV" },
		{ "PAR1\x15", "is a Parquet file; save it as CSV" },
		{ "PERFILE2", "is perf's binary data; import what `perf script` prints of it" },
	};
	const uint8_t *b = t->raw.data;
	bool four = t->raw.size >= 4;

	for (size_t i = 0; i < COUNT_OF(packed); i++)
		if (starts_with(&t->raw, packed[i][0]))
			return error_set(err, STATUS_FAILED, "%s %s", t->name, packed[i][1]);
	if (t->raw.size >= SIGNATURE_SIZE && frame_is_recognized(b, t->raw.size))
		return error_set(err, STATUS_FAILED,
				 "%s is a log already: the other tools read it as it is, and cat "
				 "joins logs",
				 t->name);

	bool is_little =
		starts_with(&t->raw, "\xff\xfe") || (four && b[0] && !b[1] && b[2] && !b[3]);
	bool is_big = starts_with(&t->raw, "\xfe\xff") || (four && !b[0] && b[1] && !b[2] && b[3]);

	t->has_encoding = true;
	if ((is_little || is_big) && !(t->utf16 = encoding_open(is_big ? "UTF-16BE" : "UTF-16LE")))
		return error_errno(err, "cannot convert %s from UTF-16", t->name);
	return 0;
}

/*
 * How far the text, which ends in a NUL, goes along a color code or a no-break space. grep ends its
 * colors with a code that erases the line. Codes that move the cursor stay, since without them two
 * numbers could become one.
 */
static size_t decoration_size(const char *text, bool *is_whole)
{
	if (*text == *NO_BREAK_SPACE) {
		*is_whole = text[1] == NO_BREAK_SPACE[1];
		return 1 + *is_whole;
	}

	size_t size = text[1] == '[' ? 2 + strspn(text + 2, "0123456789;:") : 1;
	*is_whole = size > 1 && (text[size] == 'm' || text[size] == 'K');
	return size + *is_whole;
}

/* Settles the line ends, NULs, colors and no-break spaces of what was decoded from `start` on. */
static void normalize(struct text *t, size_t start)
{
	char *to = (char *)t->decoded.data + start,
	     *end = (char *)t->decoded.data + t->decoded.size;
	size_t size = t->decoded.size - start;

	*end = '\0';
	if (size && t->last_byte != '\r' && strchrnul(to, '\r') == end &&
	    !memchr(to, ESCAPE, size) && !memchr(to, *NO_BREAK_SPACE, size)) {
		t->last_byte = end[-1];
		return;
	}
	for (const char *from = to; from < end; from++) {
		char byte = *from;

		if (byte == ESCAPE || byte == *NO_BREAK_SPACE) {
			bool is_whole;
			size_t length = decoration_size(from, &is_whole);

			if (!is_whole && from + length == end && !t->at_end &&
			    length < MAX_COLOR_CODE) {
				bytes_add(&t->held, from, length);
				break;
			}
			from += is_whole ? length - 1 : 0;
			if (is_whole && byte == ESCAPE)
				continue;
			byte = is_whole ? ' ' : byte;
		}
		if (!(byte == '\n' && t->last_byte == '\r') && (byte || t->last_byte))
			*to++ = byte == '\r' ? '\n' : byte ? byte : TEXT_DAMAGE;
		t->last_byte = byte;
	}
	t->decoded.size = (size_t)(to - (char *)t->decoded.data);
}

static void drop_front(struct bytes *b, size_t size)
{
	memmove(b->data, b->data + size, b->size - size);
	b->size -= size;
}

static int fill(struct text *t, struct error *err)
{
	struct bytes *into = t->has_encoding && !t->utf16 ? &t->decoded : &t->raw;

	drop_front(&t->decoded, t->position);
	t->searched -= t->position;
	t->position = 0;

	size_t start = t->decoded.size;
	bytes_add(&t->decoded, t->held.data, t->held.size);
	t->held.size = 0;

	ssize_t got = t->read(t->context, bytes_room(into, READ_SIZE), READ_SIZE, err);
	if (got < 0)
		return -1;
	into->size += (size_t)got;
	t->at_end = !got;
	if (!t->has_encoding && (t->raw.size >= SIGNATURE_SIZE || !got) &&
	    choose_encoding(t, err) < 0)
		return -1;
	if (t->utf16) {
		drop_front(&t->raw, encoding_convert(t->utf16, UTF16_UNIT, t->raw.data, t->raw.size,
						     &t->decoded));
	} else if (t->has_encoding) {
		bytes_add(&t->decoded, t->raw.data, t->raw.size);
		t->raw.size = 0;
	}
	bytes_room(&t->decoded, 1);
	normalize(t, start);
	return 0;
}

/* Files that were concatenated have a byte order mark at the start of each part. */
static size_t bom_size(const void *text, size_t size)
{
	return size >= BOM_SIZE && !memcmp(text, BOM, BOM_SIZE) ? BOM_SIZE : 0;
}

int text_extend_head(struct text *t, struct head *head, struct error *err)
{
	if (!t->at_end && fill(t, err) < 0)
		return -1;

	bool is_full = t->decoded.size >= HEAD_MAX_BYTES;
	size_t blanks = 0;
	while (blanks < t->decoded.size && strchr(BOM " \t\n", t->decoded.data[blanks]))
		blanks++;

	/* Indented JSON takes many lines to come to the keys that tell its format. */
	bool is_json = t->decoded.size - blanks >= 2 && !memcmp(t->decoded.data + blanks, "{\n", 2);
	size_t most_lines = is_json ? HEAD_MAX_JSON_LINES : HEAD_MAX_LINES;
	while (head->lines.count < most_lines && t->head_end < t->decoded.size) {
		const char *start = (const char *)t->decoded.data + t->head_end;
		size_t left = t->decoded.size - t->head_end, bom = bom_size(start, left);
		const char *end = memchr(start, '\n', left);

		if (!end && !t->at_end && !(is_full && t->head_end <= blanks))
			break;
		size_t size = end ? (size_t)(end - start) : left;
		*ARRAY_ADD(head->lines) = xstrndup(start + bom, size - bom);
		t->head_end += size + 1;
	}
	head->complete = t->at_end || is_full || head->lines.count == most_lines;
	return 0;
}

void head_free(struct head *head)
{
	ARRAY_FREE_ALL(head->lines);
	*head = (struct head){ 0 };
}

int text_next(struct text *t, struct text_line *line, struct error *err)
{
	const uint8_t *newline;

	while (!(newline = memchr(t->decoded.data + t->searched, '\n',
				  t->decoded.size - t->searched))) {
		t->searched = t->decoded.size;
		if (t->at_end || t->searched - t->position > TEXT_MAX_LINE)
			break;
		if (fill(t, err) < 0)
			return -1;
	}

	size_t end = newline ? (size_t)(newline - t->decoded.data) : t->decoded.size;
	if (end - t->position > TEXT_MAX_LINE) {
		error_set(err, STATUS_FAILED,
			  "%s: line %" PRIu64 " is over the limit of %u MiB in a line", t->name,
			  t->lines_read + 1, TEXT_MAX_LINE >> 20);
		return -1;
	}
	t->position += bom_size(t->decoded.data + t->position, end - t->position);
	if (!newline && end == t->position)
		return 0;
	t->decoded.data[end] = '\0';
	*line = (struct text_line){ (char *)t->decoded.data + t->position, end - t->position,
				    ++t->lines_read, newline != NULL };
	t->position = t->searched = end + line->ended;
	return 1;
}

void text_unread(struct text *t, const struct text_line *line)
{
	line->text[line->size] = '\n';
	t->position = t->searched = (size_t)((uint8_t *)line->text - t->decoded.data);
	t->lines_read--;
}

ssize_t text_peek(struct text *t, const char **data, struct error *err)
{
	for (;;) {
		t->position +=
			bom_size(t->decoded.data + t->position, t->decoded.size - t->position);
		t->searched = t->position;
		if (t->position < t->decoded.size || t->at_end)
			break;
		if (fill(t, err) < 0)
			return -1;
	}
	*data = (const char *)t->decoded.data + t->position;
	return (ssize_t)(t->decoded.size - t->position);
}

void text_take(struct text *t, size_t size)
{
	const uint8_t *at = t->decoded.data + t->position, *end = at + size;

	/* Compilers turn a loop of fixed length into vector instructions. */
	for (; end - at >= 128; at += 128) {
		uint8_t newlines = 0;

		for (int i = 0; i < 128; i++)
			newlines += at[i] == '\n';
		t->lines_read += newlines;
	}
	for (; at < end; at++)
		t->lines_read += *at == '\n';
	t->position = t->searched = t->position + size;
}

ssize_t text_peek_lines(struct text *t, const char **data, struct error *err)
{
	struct text_line line;
	int got = text_next(t, &line, err);

	if (got <= 0)
		return got;
	text_unread(t, &line);
	*data = line.text;

	const char *last = memrchr(line.text, '\n', t->decoded.size - t->position);
	return last ? last + 1 - line.text : 0;
}

void text_take_lines(struct text *t, size_t size, size_t count)
{
	t->lines_read += count;
	t->position = t->searched = t->position + size;
}

uint64_t text_line_number(const struct text *t)
{
	return t->lines_read + 1;
}
