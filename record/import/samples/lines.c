/* A program's own sample lines: [AnyTag] pc=0x4011d0 lod=3 stage=mesh weight=2 */
#include "record/import/samples/sample_writer.h"

#include "common/base/strings.h"

struct sample_line {
	struct sample sample;
	struct stack_frame frame;
	struct sample_tag tags[LOG_MAX_SAMPLE_TAGS - 1]; /* leaves room for a count */
	bool has_address, has_weight;
	struct condenser *condenser; /* may be NULL */
};

static char *skip_blanks(const char *at)
{
	while (is_blank(*at))
		at++;
	return (char *)at;
}

enum { ENDS_KEY = 1, ENDS_VALUE = 2, ENDS_BOTH = 3 };

static const uint8_t endings[256] = { ['\0'] = ENDS_BOTH, [' '] = ENDS_BOTH, ['\t'] = ENDS_BOTH,
				      ['='] = ENDS_KEY,	  ['['] = ENDS_KEY,  [']'] = ENDS_KEY };

static char *skip_to_end(char *at, unsigned ending)
{
	while (!(endings[(uint8_t)*at] & ending))
		at++;
	return at;
}

struct key_value {
	char *key, *key_end, *value, *value_end;
	char *next; /* what follows it */
};

/* Finds a KEY=VALUE or KEY="VALUE" at `at`, and changes nothing. */
static inline bool scan_pair(char *at, struct key_value *p)
{
	p->key = skip_blanks(at);
	at = skip_to_end(p->key, ENDS_KEY);
	if (*at != '=' || at == p->key)
		return false;
	p->key_end = at++;

	char *closing = *at == '"' ? strchr(at + 1, '"') : NULL;
	if (closing) {
		p->value = at + 1;
		p->value_end = closing;
		p->next = closing + 1;
		return true;
	}
	p->value = at;
	p->value_end = at = skip_to_end(at, ENDS_VALUE);
	p->next = *at ? at + 1 : at;
	return true;
}

static bool has_key(const struct key_value *p, const char *key)
{
	return (size_t)(p->key_end - p->key) == strlen(key) && !memcmp(p->key, key, strlen(key));
}

/* Where the pairs start: after the first bracket that is followed by some with a pc among them. */
static char *find_pairs(const char *line)
{
	struct key_value p;

	for (char *at = strchr(line, '['); at && (at = strchr(at, ']'));) {
		char *start = at + 1 + (at[1] == ':');

		/* This is how most lines go on, and it saves a scan. */
		if (start[0] == ' ' && start[1] == 'p' && start[2] == 'c' && start[3] == '=')
			return start;
		for (at = start; scan_pair(at, &p); at = p.next)
			if (has_key(&p, "pc"))
				return start;
	}
	return NULL;
}

static bool is_sample_line(const char *line)
{
	return find_pairs(line) != NULL;
}

/* These give NULL, or what is wrong. */
static const char *take_pair(struct sample_line *l, const struct key_value *p)
{
	size_t size = (size_t)(p->value_end - p->value);
	bool is_address = has_key(p, "pc"), is_weight = has_key(p, "weight");

	if ((is_address && l->has_address) || (is_weight && l->has_weight))
		return "two lines have run together";
	l->has_address |= is_address;
	l->has_weight |= is_weight;
	if (is_address) {
		if (!sample_address_parse(p->value, size, &l->frame.address))
			return "its pc is not an address in hex";
		if (l->condenser)
			condenser_expect(l->condenser, l->frame.address);
		return NULL;
	}
	if (is_weight)
		return sample_weight_parse(p->value, size, &l->sample.weight)
			       ? NULL
			       : "its weight is not a number of zero or more";
	if (l->sample.tag_count == COUNT_OF(l->tags))
		return "it is over the limit of 255 tags";
	*p->key_end = *p->value_end = '\0';
	l->tags[l->sample.tag_count++] = (struct sample_tag){ p->key, p->value };
	return NULL;
}

static const char *parse_line(struct sample_line *l, const struct text_line *line, char *at)
{
	struct key_value p;

	if (memchr(line->text, TEXT_DAMAGE, line->size))
		return "it is damaged";
	l->sample.weight = number_from_uint(1);
	l->sample.tag_count = 0;
	l->has_address = l->has_weight = false;
	for (; scan_pair(at, &p); at = p.next) {
		const char *fault = take_pair(l, &p);

		if (fault)
			return fault;
	}
	/* Words may follow, but a pair beyond them could be the weight. */
	return *at && strchr(at, '=') ? "other text lies between its KEY=VALUE pairs" : NULL;
}

static int read_sample_lines(struct import *im, struct error *err)
{
	struct sample_writer writer = { .im = im };
	struct sample_line l = { .frame.function = "" };
	struct text_line line;
	int got;

	l.sample = (struct sample){
		.event = "", .tags = l.tags, .frames = &l.frame, .frame_count = 1
	};
	while ((got = text_next(im->text, &line, err)) > 0) {
		char *pairs = find_pairs(line.text);

		if (!pairs) {
			import_note_foreign(im, line.number, line.text);
			continue;
		}

		const char *fault = parse_line(&l, &line, pairs);
		if (fault) {
			import_skip(im, line.number, "%s", fault);
			continue;
		}
		if (!line.ended)
			import_warn(im, line.number,
				    "the last line has no newline, so it may be cut short");
		if (!l.frame.mapping) {
			l.frame.mapping = sample_writer_module(&writer, "");
			l.condenser = im->options->condenses ? &writer.condenser : NULL;
		}
		sample_writer_put(&writer, &l.sample);
	}
	return sample_writer_finish(&writer, got, err);
}

const struct import_format sample_lines_format = {
	.name = "samples",
	.about = "[TAG] pc=ADDRESS lines",
	.holds_samples = true,
	.owns_line = is_sample_line,
	.read = read_sample_lines,
};
