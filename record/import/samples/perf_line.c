#include "record/import/samples/perf_line.h"

#include <string.h>

#include "record/import/samples/sample_writer.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define MAX_WORDS 128
#define NO_WORD SIZE_MAX

/* perf pads each field to a width of its own, which tells numbers apart where nothing else does. */
#define MIN_TID_WIDTH 5
#define PERIOD_WIDTH 10
#define ADDRESS_WIDTH 16

struct word {
	const char *at;
	size_t size;
	size_t width; /* with its padding */
};

struct words {
	struct word items[MAX_WORDS];
	size_t count;
};

static void split_words(const char *line, struct words *words)
{
	for (words->count = 0; words->count < MAX_WORDS;) {
		size_t padding = strspn(line, BLANKS), size = strcspn(line + padding, BLANKS);

		if (!size)
			break;
		words->items[words->count] =
			(struct word){ line + padding, size, padding + size - (words->count > 0) };
		words->count++;
		line += padding + size;
	}
}

static bool is_made_of(const struct word *w, const char *letters)
{
	return strspn(w->at, letters) >= w->size;
}

static bool is_address(const struct word *w)
{
	return w->size <= ADDRESS_WIDTH && is_made_of(w, DIGITS "abcdef");
}

static bool is_event(const struct word *w)
{
	return w->size > 1 && w->at[w->size - 1] == ':' && !is_made_of(w, DIGITS ".:");
}

/* -1 stands for no process. */
static bool is_thread(const struct word *w)
{
	return is_made_of(w, DIGITS "/-") && !is_made_of(w, "/-");
}

static bool is_cpu(const struct word *w)
{
	return w->size > 2 && *w->at == '[' && is_made_of(w, DIGITS "[]-");
}

static bool parse_time(const struct word *w, int64_t *time_ns)
{
	struct number seconds;

	return w->at[w->size - 1] == ':' && memchr(w->at, '.', w->size) &&
	       is_made_of(w, DIGITS ".:") && number_scan(w->at, w->size, &seconds) == w->size - 1 &&
	       number_in_units(seconds, -9, time_ns) && *time_ns < LOG_MAX_TIME_NS;
}

static struct perf_text trimmed(const char *at, const char *end)
{
	while (at < end && strchr(BLANKS, *at))
		at++;
	while (end > at && strchr(BLANKS, end[-1]))
		end--;
	return (struct perf_text){ at, (size_t)(end - at) };
}

static void cut_suffix(struct perf_text *text, const char *suffix)
{
	size_t size = strlen(suffix);

	if (text->size > size && !memcmp(text->at + text->size - size, suffix, size))
		text->size -= size;
}

static void cut_offset(struct perf_text *text)
{
	const char *plus = memrchr(text->at, '+', text->size);
	uint64_t offset;

	if (plus && plus > text->at && !strncmp(plus, "+0x", 3) &&
	    sample_address_parse(plus + 1, (size_t)(text->at + text->size - plus - 1), &offset))
		text->size = (size_t)(plus - text->at);
}

/* The bracket that opens the module, or NULL. Symbols and paths may both hold brackets. */
static const char *find_module(const char *text)
{
	const char *last = NULL;

	for (const char *at = text; (at = strchr(at, '(')); at++) {
		if (at == text || !strchr(BLANKS, at[-1]))
			continue;
		if (at[1] == '/' || at[1] == '[')
			return strchr(at, ')') ? at : NULL;
		last = at;
	}

	if (!last)
		return NULL;

	const char *end = last + 1 + strcspn(last + 1, "(),*&<> ");
	return *end == ')' && !end[1 + strspn(end + 1, BLANKS)] ? last : NULL;
}

bool perf_parse_frame(const char *line, struct perf_frame *frame)
{
	line += strspn(line, BLANKS);
	*frame = (struct perf_frame){ 0 };

	size_t size = strcspn(line, BLANKS);
	if (!sample_address_parse(line, size, &frame->address))
		return false;
	line += size;

	const char *module = find_module(line);
	frame->symbol = trimmed(line, module ? module : line + strlen(line));
	cut_offset(&frame->symbol);
	if (!module)
		return true;

	struct perf_text rest = trimmed(module, strrchr(module, ')') + 1);
	size_t whole = rest.size;
	cut_suffix(&rest, " (inlined)");
	frame->inlined = rest.size < whole || !strncmp(module, "(inlined)", strlen("(inlined)"));
	if (frame->inlined && rest.size == whole)
		return true;
	frame->module = (struct perf_text){ rest.at + 1, rest.size > 2 ? rest.size - 2 : 0 };
	cut_offset(&frame->module);
	cut_suffix(&frame->module, " (deleted)");
	return true;
}

bool perf_parse_source_line(const char *line, bool *inlined)
{
	if (strspn(line, " ") != 2)
		return false;

	struct perf_text text = trimmed(line, line + strlen(line));
	size_t whole = text.size;
	cut_suffix(&text, " (inlined)");
	*inlined = text.size < whole;

	size_t size = text.size;
	while (size && strchr(DIGITS, text.at[size - 1]))
		size--;
	if (size && size < text.size)
		return text.at[size - 1] == ':';
	return size && text.at[size - 1] == ']' && !memchr(text.at, ' ', size);
}

/* The last word from `first` on that is padded as an address: -F +addr puts another before it. */
static size_t find_padded_address(const struct words *words, size_t first)
{
	for (size_t i = words->count; i > first; i--) {
		const struct word *w = &words->items[i - 1];
		/* A COMM such as dd is padded alike, but other fields follow it. */
		bool is_comm = i == 1 && words->count > 1 &&
			       (is_thread(w + 1) || is_cpu(w + 1) || is_event(w + 1));

		if (w->width >= ADDRESS_WIDTH && is_address(w) && !is_comm)
			return i - 1;
	}
	return NO_WORD;
}

static void take_period(const struct word *w, struct perf_header *h)
{
	number_scan(w->at, w->size, &h->period);
}

/* The words before `end` are a COMM, PID/TID, [CPU], MODE and time of day, or some of them. */
static void parse_task(const struct words *words, size_t end, struct perf_header *h)
{
	const struct word *w = words->items;

	if (end > 2 && is_made_of(&w[end - 1], DIGITS ":.") &&
	    memchr(w[end - 1].at, ':', w[end - 1].size))
		end -= 2;
	if (end > 1 && is_made_of(&w[end - 1], "KUHGgMESp") &&
	    (is_cpu(&w[end - 2]) || is_thread(&w[end - 2])))
		end--;
	if (end && is_cpu(&w[end - 1]))
		end--;
	if (end && is_thread(&w[end - 1])) {
		const char *slash = memchr(w[end - 1].at, '/', w[end - 1].size);

		end--;
		h->tid = (uint32_t)strtol(slash ? slash + 1 : w[end].at, NULL, 10);
		h->pid = slash ? (uint32_t)strtol(w[end].at, NULL, 10) : 0;
	}
	if (end)
		h->comm = trimmed(w->at, w[end - 1].at + w[end - 1].size);
}

/* These two read the fields up to the event, and return the index of the word after them. */
static size_t parse_around_time(const struct words *words, size_t time, struct perf_header *h)
{
	const struct word *w = words->items;
	size_t next = time + 1;

	parse_task(words, time, h);
	if (next < words->count && is_made_of(&w[next], DIGITS) &&
	    (next + 1 == words->count ? w[next].width < ADDRESS_WIDTH
				      : is_event(&w[next + 1]) || (w[next].width < ADDRESS_WIDTH &&
								   is_address(&w[next + 1]))))
		take_period(&w[next++], h);
	if (next < words->count && is_event(&w[next])) {
		h->event = (struct perf_text){ w[next].at, w[next].size - 1 };
		next++;
	}
	return next;
}

static bool is_period(const struct words *words, size_t index)
{
	const struct word *w = &words->items[index];

	if (!is_made_of(w, DIGITS))
		return false;
	if (w->width >= PERIOD_WIDTH || (index && is_cpu(w - 1)))
		return true;
	/* The padding has been squeezed out. A lone number after a COMM is then its thread. */
	return w->width < MIN_TID_WIDTH && (!index || is_thread(w - 1));
}

static size_t parse_without_time(const struct words *words, struct perf_header *h)
{
	const struct word *w = words->items;
	size_t address = find_padded_address(words, 0);
	size_t end = address == NO_WORD ? words->count : address, next = end;

	/* A COMM such as "tmux: server" may look like an event, but a thread follows it. */
	for (size_t i = 0; i < end && !h->event.size; i++) {
		if (!is_event(&w[i]) || (!i && end > 2 && is_thread(&w[2])))
			continue;
		h->event = (struct perf_text){ w[i].at, w[i].size - 1 };
		next = i + 1;
		end = i;
	}
	if (end && is_period(words, end - 1))
		take_period(&w[--end], h);
	parse_task(words, end, h);
	return next;
}

void perf_parse_header(const char *line, struct perf_header *h)
{
	struct words words;
	size_t time = 0;

	*h = (struct perf_header){ .period = number_from_uint(1),
				   .record = strstr(line, "PERF_RECORD_") };
	split_words(line, &words);
	while (time < words.count && !parse_time(&words.items[time], &h->time_ns))
		time++;
	h->has_time = time < words.count;

	size_t next =
		h->has_time ? parse_around_time(&words, time, h) : parse_without_time(&words, h);
	size_t address = find_padded_address(&words, next);
	if (address == NO_WORD && next < words.count && is_address(&words.items[next]))
		address = next;
	if (address != NO_WORD)
		h->has_frame = perf_parse_frame(words.items[address].at, &h->frame);
}
