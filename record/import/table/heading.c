#include "record/import/table/heading.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

#include "common/base/clock.h"
#include "common/output/escape.h"

#define WORD_SIZE 64

static const struct {
	const char *names;
	int64_t ns;
} time_units[] = {
	{ "ns|nsec|nsecs|nanos|nanosecond|nanoseconds", 1 },
	{ "us|\u00b5s|\u03bcs|usec|usecs|micros|microsecond|microseconds", NS_PER_US },
	{ "ms|msec|msecs|millis|millisecond|milliseconds", NS_PER_MS },
	{ "s|sec|secs|second|seconds", NS_PER_S },
	{ "min|mins|minute|minutes", 60 * NS_PER_S },
	{ "h|hr|hrs|hour|hours", 3600 * NS_PER_S },
	{ "day|days", 86400 * NS_PER_S },
};

/* Where two differ only in case, a spelling that is neither is taken as the first. */
static const char *const units[] = { "%",   "W",    "mW",   "kW",   "J",     "mJ",    "uJ",
				     "kJ",  "Wh",   "kWh",  "V",    "mV",    "A",     "mA",
				     "C",   "K",    "Hz",   "kHz",  "MHz",   "GHz",   "B",
				     "KB",  "MB",   "GB",   "KiB",  "MiB",   "GiB",   "bytes",
				     "B/s", "KB/s", "MB/s", "GB/s", "KiB/s", "MiB/s", "GiB/s",
				     "/s",  "RPM",  "fps" };

bool key_matches(const char *patterns, const char *key)
{
	char pattern[WORD_SIZE];

	for (const char *at = patterns; *at;) {
		size_t size = strcspn(at, "|");

		/* Most patterns fail on their first letter. */
		if (size < sizeof(pattern) && (*at == *key || !isalnum((unsigned char)*at))) {
			*(char *)mempcpy(pattern, at, size) = '\0';
			if (!fnmatch(pattern, key, 0))
				return true;
		}
		at += size + (at[size] != '\0');
	}
	return false;
}

static char *key_of(const char *name)
{
	char *key = xstrdup(name), *to = key;

	for (const char *at = name; *at; at++) {
		if (!strchr(" \t\n._-#:()[]", *at))
			*to++ = (char)tolower((unsigned char)*at);
		else if (to > key && to[-1] != '_')
			*to++ = '_';
	}
	to -= to > key && to[-1] == '_';
	*to = '\0';
	return key;
}

/* Less blanks, brackets and a degree sign. Empty if it is too long for a unit. */
static void bare_unit(const char *text, char bare[WORD_SIZE])
{
	size_t size = 0;

	for (; *text && size < WORD_SIZE; text++) {
		if (!strncmp(text, "\u00b0", 2))
			text++;
		else if (!strchr(" []()", *text))
			bare[size++] = *text;
	}
	bare[size < WORD_SIZE ? size : 0] = '\0';
}

int64_t unit_ns(const char *text)
{
	AUTO_FREE char *key = key_of(text);
	int64_t ns = 0;

	for (size_t i = 0; !ns && i < COUNT_OF(time_units); i++)
		if (key_matches(time_units[i].names, key))
			ns = time_units[i].ns;
	return ns;
}

const char *unit_known(const char *text)
{
	char bare[WORD_SIZE];

	bare_unit(text, bare);
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (!strcmp(bare, units[i]))
			return units[i];
	/* Case tells bits from bytes and milli from mega, so only other units may lose theirs. */
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (!strcasecmp(bare, units[i]) && (strpbrk(units[i], "iH") || !units[i][1]) &&
		    units[i][0] != 'B')
			return units[i];
	return NULL;
}

bool units_agree(const char *a, const char *b)
{
	return !strcmp(a, b) || (unit_known(a) && unit_known(a) == unit_known(b)) ||
	       (unit_ns(a) && unit_ns(a) == unit_ns(b));
}

bool row_holds_units(const struct text_row *row)
{
	bool has_unit = false, all_blank = row->cells.count > 1 && !*row->cells.items[0];

	for (size_t i = 0; i < row->cells.count; i++) {
		const char *text = row->cells.items[i];

		if (isdigit((unsigned char)text[strspn(text, "+-.")]))
			return false;
		has_unit |= unit_known(text) || unit_ns(text) || key_matches("Idx|#Idx", text);
		all_blank &= !*text || !strcmp(text, "-");
	}
	return has_unit || all_blank;
}

/* Where a unit in brackets starts at the end of a heading, or NULL. */
static const char *find_unit(const char *text)
{
	size_t size = strlen(text);
	const char *open = NULL;

	if (size && text[size - 1] == ']') {
		open = strrchr(text, '[');
		/* As in series[3]. */
		if (open && open > text && open[-1] != ' ' && isdigit((unsigned char)open[1]))
			open = NULL;
	} else if (size && text[size - 1] == ')') {
		open = strrchr(text, '(');
		if (open && !unit_known(open) && !unit_ns(open))
			open = NULL;
	}
	return open == text ? NULL : open;
}

struct heading heading_read(const char *text)
{
	text = csv_unguard(text + strspn(text, "# "));

	const char *open = find_unit(text), *known = open ? unit_known(open) : NULL;
	size_t size = open ? (size_t)(open - text) : strlen(text);
	while (size && text[size - 1] == ' ')
		size--;

	struct heading h = { .name = xstrndup(text, size) };
	h.unit = known || !open ? xstrdup(known) : xstrndup(open + 1, strlen(open) - 2);
	h.key = key_of(h.name);
	return h;
}

void heading_free(struct heading *h)
{
	free(h->name);
	free(h->unit);
	free(h->key);
}

size_t heading_find(const struct text_row *header, const char *patterns)
{
	for (size_t i = 0; i < header->cells.count; i++) {
		struct heading h = heading_read(header->cells.items[i]);
		bool matches = key_matches(patterns, h.key);

		heading_free(&h);
		if (matches)
			return i;
	}
	return NAMES_NONE;
}

size_t heading_named(const struct text_row *header, const struct heading *wanted)
{
	char *end;
	unsigned long number = strtoul(wanted->name, &end, 10);

	for (size_t i = 0; i < header->cells.count; i++) {
		struct heading h = heading_read(header->cells.items[i]);
		bool matches = !strcmp(h.key, wanted->key);

		heading_free(&h);
		if (matches)
			return i;
	}
	return !*end && number && number <= header->cells.count ? number - 1 : NAMES_NONE;
}

/* The key of a name, with timeInMs as three words. */
static char *key_of_camel_case(const char *name)
{
	char *spaced = xcalloc(2 * strlen(name) + 1, 1), *to = spaced;

	for (const char *at = name; *at; at++) {
		if (at > name && islower((unsigned char)at[-1]) && isupper((unsigned char)*at))
			*to++ = ' ';
		*to++ = *at;
	}

	char *key = key_of(spaced);
	free(spaced);
	return key;
}

static enum time_name time_word(const char *word)
{
	if (key_matches("date|datetime|datum", word))
		return TIME_NAME_DATE;
	if (key_matches("t|ts|time|timestamp|stamp|unixtime|walltime|zeit", word))
		return TIME_NAME_TIME;
	if (key_matches("elapsed|uptime|monotonic", word))
		return TIME_NAME_ELAPSED;
	return key_matches("epoch|unix|utc", word) ? TIME_NAME_IF_EPOCH : TIME_NAME_NONE;
}

enum time_name heading_time_name(const struct heading *h, int64_t *time_unit_ns)
{
	char *key = key_of_camel_case(h->name), *rest;
	enum time_name name = TIME_NAME_NONE;
	bool is_other = false, is_elapsed = false;
	size_t words = 0;

	*time_unit_ns = unit_ns(h->unit);
	for (char *word = strtok_r(key, "_/", &rest); word; word = strtok_r(NULL, "_/", &rest)) {
		enum time_name own = time_word(word);

		if (unit_ns(word) && !unit_ns(h->unit))
			*time_unit_ns = unit_ns(word);
		else if (!own)
			is_other |=
				!key_matches("in|since|start|local|wall|rel|relative|sample", word);
		is_elapsed |= own == TIME_NAME_ELAPSED;
		name = own > name ? own : name;
		words++;
	}
	free(key);
	/* T [C] is a temperature. */
	if (is_other || (unit_known(h->unit) && !unit_ns(h->unit)))
		return TIME_NAME_NONE;
	if (is_elapsed || (words == 1 && key_matches("sec|secs|*seconds|minutes|hours", h->key)))
		return TIME_NAME_ELAPSED;
	return name;
}
