#include "record/mp/line.h"

#include <string.h>

#include "common/base/alloc.h"

#define MARK_SIZE (sizeof(MP_MARK) - 1)
#define BLANKS " \t\r\n"

static const struct stream known_streams[] = {
	{ .name = "power", .alias = "W", .unit = "W", .scale = { .digits = 1, .exp = -3 } },
	{ .name = "clock", .alias = "C", .unit = "MHz" },
	{ .name = "active_warps", .alias = "AW", .kind = KIND_AMOUNT },
	{ .name = "active_cycles", .alias = "AC", .kind = KIND_AMOUNT },
};

struct stream mp_stream(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(known_streams); i++)
		if (!strcmp(name, known_streams[i].alias))
			return known_streams[i];
	return (struct stream){ .name = name };
}

char *mp_find(const char *line)
{
	char *mark = strstr(line, MP_MARK);

	return mark ? mark + MARK_SIZE : NULL;
}

static char *trim_end(char *text)
{
	size_t size = strlen(text);

	while (size && strchr(BLANKS, text[size - 1]))
		text[--size] = '\0';
	return text;
}

/* Reads "T:", and returns what follows it, or NULL. */
static char *parse_stamp(char *at, int64_t *wall_ns)
{
	struct number us;
	size_t size = number_scan(at, strlen(at), &us);

	if (!size || at[size] != ':' || us.negative || !number_in_units(us, -3, wall_ns))
		return NULL;
	return at + size + 1;
}

static bool parse_reading(char *at, struct mp_record *record)
{
	char *colon = strchr(at, ':');

	if (!colon || colon == at)
		return false;
	*colon = '\0';
	record->text = at;
	at = parse_stamp(colon + 1, &record->wall_ns);
	return at && number_parse(trim_end(at), &record->value);
}

char *mp_parse(char *at, struct mp_record *record)
{
	*record = (struct mp_record){ .kind = MP_MALFORMED, .text = "" };

	char *label = strncmp(at, "L:", 2) ? NULL : parse_stamp(at + 2, &record->wall_ns);
	if (label) {
		record->kind = MP_LABEL;
		record->text = trim_end(label);
		return NULL;
	}

	char *next = mp_find(at);
	if (next)
		*(next - MARK_SIZE) = '\0';
	if (!strncmp(at, "ERROR:", 6)) {
		record->kind = MP_WARNING;
		record->text = trim_end(at + 6);
	} else if (!next && !strncmp(at, "M:", 2) && parse_reading(at + 2, record)) {
		/* A record that another one interrupted may have lost digits. */
		record->kind = MP_READING;
	}
	return next;
}
