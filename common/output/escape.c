#include "common/output/escape.h"

#include <csv.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <wchar.h>

#include "common/base/alloc.h"
#include "common/base/bytes.h"

#define REPLACEMENT 0xfffd
#define REPLACEMENT_TEXT "\xef\xbf\xbd"

struct character {
	uint32_t code;
	const char *bytes;
	size_t size;
};

static struct character next_character(const char **text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *at = (const unsigned char *)(*text)++;
	size_t size = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2, got = 1;

	if (*at < 0x80)
		return (struct character){ *at, (const char *)at, 1 };

	uint32_t code = *at & (0x7fu >> size);
	for (; got < size && (at[got] & 0xc0) == 0x80; got++)
		code = code << 6 | (at[got] & 0x3f);
	if (*at < 0xc2 || *at > 0xf4 || got < size || code < least[size] || code > 0x10ffff ||
	    (code >= 0xd800 && code < 0xe000))
		return (struct character){ REPLACEMENT, REPLACEMENT_TEXT, 3 };
	*text += size - 1;
	return (struct character){ code, (const char *)at, size };
}

bool text_is_utf8(const char *text)
{
	/* Most text is ASCII throughout, and this is asked of each cell of a CSV. */
	while (*text && !(*text & 0x80))
		text++;
	for (const char *start = text; *start; start = text)
		if (next_character(&text).bytes != start)
			return false;
	return true;
}

/* With U+FFFD for each byte that is not UTF-8. The caller frees it. */
static char *valid_text(const char *text)
{
	struct bytes valid = { 0 };

	while (*text) {
		struct character c = next_character(&text);

		bytes_add(&valid, c.bytes, c.size);
	}
	bytes_add(&valid, "", 1);
	return (char *)valid.data;
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

char *plain_text(const char *text, bool keep_newlines)
{
	struct bytes plain = { 0 };

	while (*text) {
		struct character c = next_character(&text);

		if (is_control(c.code) && !(keep_newlines && c.code == '\n'))
			plain.size += (size_t)snprintf((char *)bytes_room(&plain, 5), 5, "\\x%02x",
						       c.code & 0xff);
		else
			bytes_add(&plain, c.bytes, c.size);
	}
	bytes_add(&plain, "", 1);
	return (char *)plain.data;
}

void out_plain_text(struct out *o, const char *text)
{
	AUTO_FREE char *plain = plain_text(text, false);

	out_text(o, plain);
}

static size_t character_width(uint32_t code)
{
	static locale_t utf8;

	if (code < 0x300 || (!utf8 && !(utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0))))
		return 1;

	locale_t before = uselocale(utf8);
	int width = wcwidth((wchar_t)code);
	uselocale(before);
	return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text)
{
	size_t width = 0;

	while (*text)
		width += character_width(next_character(&text).code);
	return width;
}

/*
 * Text that already starts with ' before such a character gets another, so that it can be undone.
 */
static bool needs_guard(const char *text)
{
	text += strspn(text, "'");
	return *text && strchr("=+-@\t\r", *text);
}

const char *csv_unguard(const char *text)
{
	return text + (*text == '\'' && needs_guard(text));
}

void out_csv_text(struct out *o, const char *text)
{
	AUTO_FREE char *plain = NULL;

	if (o->is_terminal)
		plain = plain_text(text, false);
	else if (!o->verbatim && !text_is_utf8(text))
		plain = valid_text(text);
	if (plain)
		text = plain;

	AUTO_FREE char *guarded = !o->verbatim && needs_guard(text) ? xasprintf("'%s", text) : NULL;
	if (guarded)
		text = guarded;

	/* Some spreadsheets split at semicolons and tabs too, which would expose a formula. */
	size_t size = strlen(text);
	if (strpbrk(text, ",;\"\t\r\n") || (size && (text[0] == ' ' || text[size - 1] == ' '))) {
		AUTO_FREE char *quoted = xcalloc(size + 1, 2);

		out_bytes(o, quoted, csv_write(quoted, 2 * size + 2, text, size));
	} else {
		out_bytes(o, text, size);
	}
}

void out_json_text(struct out *o, const char *text)
{
	out_char(o, '"');
	while (*text) {
		if (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\') {
			out_char(o, *text++);
			continue;
		}

		struct character c = next_character(&text);

		if (c.code == '"' || c.code == '\\')
			out_char(o, '\\');
		if (c.code == '\n')
			out_text(o, "\\n");
		else if (is_control(c.code))
			out_printf(o, "\\u%04x", c.code);
		else
			out_bytes(o, c.bytes, c.size);
	}
	out_char(o, '"');
}

void out_json_double(struct out *o, double value, int digits)
{
	if (isfinite(value))
		out_double(o, value, digits);
	else
		out_text(o, "null");
}

void out_xml_text(struct out *o, const char *text)
{
	while (*text) {
		struct character c = next_character(&text);

		if (is_control(c.code) || c.code == 0xfffe || c.code == 0xffff)
			out_text(o, REPLACEMENT_TEXT);
		else if (c.code < 0x80 && strchr("<>&\"'", (int)c.code))
			out_printf(o, "&#%u;", c.code);
		else
			out_bytes(o, c.bytes, c.size);
	}
}

void out_markdown_text(struct out *o, const char *text)
{
	AUTO_FREE char *plain = plain_text(text, false);

	for (const char *at = plain; *at; at++) {
		if (strchr("\\`*_[]<>|&~$@#", *at))
			out_char(o, '\\');
		out_char(o, *at);
	}
}

size_t text_fitting(const char *text, size_t columns)
{
	const char *end = text;

	for (const char *next = text; *next; end = next) {
		size_t width = character_width(next_character(&next).code);

		if (width > columns)
			break;
		columns -= width;
	}
	return (size_t)(end - text);
}

char *text_shortened(const char *text, size_t columns)
{
	static const char dots[] = "...";
	size_t width = text_width(text), kept = columns > strlen(dots) ? columns - strlen(dots) : 0;

	if (width <= columns)
		return xstrdup(text);

	/* Both ends stay, since names often differ only in a last number. */
	const char *tail = text + text_fitting(text, width - kept / 3);
	if (text_width(tail) > kept / 3)
		next_character(&tail);
	return xasprintf("%.*s%s%s", (int)text_fitting(text, kept - kept / 3), text, dots, tail);
}
