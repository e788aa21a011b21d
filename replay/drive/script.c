#include "replay/drive/script.h"

#include <string.h>

#include "common/base/duration.h"
#include "common/log/model.h"

#define DEFAULT_DELAY_NS (20 * NS_PER_MS)
#define MAX_REPEATS 1000000000
#define MAX_PHASE_SIZE 255
#define BLANKS " \t"
#define NO_BREAK_SPACE "\u00a0"

struct held_keys {
	bool is_down[LAST_KEY + 1];
};

/* The script itself, or a repeat whose end is still to come. */
struct block {
	size_t step;
	int64_t duration_ns;
	struct held_keys held_before;
};

struct script_parser {
	struct script *script;
	struct layout *layout;
	unsigned line;
	int64_t delay_ns;
	struct held_keys held;
	struct block blocks[SCRIPT_MAX_DEPTH + 1];
	size_t depth;
	struct error err;
};

#define REFUSE(p, ...) error_set(&(p)->err, STATUS_FAILED, __VA_ARGS__)

static int add_time(struct script_parser *p, int64_t duration_ns, int64_t times)
{
	int64_t *total_ns = &p->blocks[p->depth].duration_ns;

	if (times && duration_ns > (DURATION_MAX_NS - *total_ns) / times)
		return REFUSE(p, "the script would last over ten years");
	*total_ns += duration_ns * times;
	return 0;
}

static int add_step(struct script_parser *p, struct step step)
{
	step.line = p->line;
	*ARRAY_ADD(p->script->steps) = step;
	return add_time(p, step.duration_ns, 1);
}

/* Leaves out the modifiers that are held. `what` names the chord's last key. */
static int drop_held(struct script_parser *p, struct chord *c, const char *what, size_t what_size)
{
	struct chord all = *c;

	if (p->held.is_down[all.codes[all.count - 1]])
		return REFUSE(p, "the key for '%.*s' is down already", (int)what_size, what);
	c->count = 0;
	for (unsigned i = 0; i < all.count; i++)
		if (!p->held.is_down[all.codes[i]])
			c->codes[c->count++] = all.codes[i];
	return 0;
}

static int add_press(struct script_parser *p, struct chord c, const char *what, size_t what_size)
{
	if (drop_held(p, &c, what, what_size) < 0)
		return -1;
	return add_step(p, (struct step){ STEP_PRESS, .chord = c, .duration_ns = p->delay_ns });
}

static int add_to_chord(struct script_parser *p, struct chord *chord, const char *name)
{
	struct chord part;

	if (!layout_find_key(p->layout, name, &part))
		return REFUSE(p, "there is no key '%.60s' in the layout %s", name,
			      layout_title(p->layout));
	for (unsigned i = 0; i < part.count; i++) {
		if (memchr(chord->codes, part.codes[i], chord->count))
			continue;
		if (chord->count == CHORD_MAX_KEYS)
			return REFUSE(p, "a chord has at most %d keys", CHORD_MAX_KEYS);
		chord->codes[chord->count++] = part.codes[i];
	}
	return 0;
}

/* Names joined by "+". A name may be "+" itself, as in ctrl++. */
static int parse_chord(struct script_parser *p, const char *text, struct chord *chord)
{
	*chord = (struct chord){ 0 };
	for (const char *at = text; *at; at++) {
		size_t size = 1 + strcspn(at + 1, "+");
		AUTO_FREE char *name = xstrndup(at, size);
		int rc = add_to_chord(p, chord, name);

		at += size;
		if (rc < 0 || !*at)
			return rc;
	}
	return REFUSE(p, "a key's name is missing at the end of '%.60s'", text);
}

static int parse_type(struct script_parser *p, const char *text)
{
	while (*text) {
		const char *start = text;
		uint32_t character = layout_next_character(&text);
		size_t size = (size_t)(text - start);
		struct chord chords[2];

		if (!character)
			return REFUSE(p, "the text is not UTF-8; save the script in that encoding");
		if ((character < ' ' && character != '\t') || character == 0x7f)
			return REFUSE(p, "the text holds the control character 0x%02x; use 'key'",
				      character);

		int count = layout_type(p->layout, character, chords);

		if (!count)
			return REFUSE(p, "the layout %s cannot type '%.*s' (U+%04X)",
				      layout_title(p->layout), (int)size, start, character);
		for (int i = 0; i < count; i++)
			if (add_press(p, chords[i], start, size) < 0)
				return -1;
	}
	return 0;
}

static int parse_key(struct script_parser *p, const char *text)
{
	struct chord c;

	return parse_chord(p, text, &c) < 0 ? -1 : add_press(p, c, text, strlen(text));
}

static int parse_down(struct script_parser *p, const char *text)
{
	struct chord c;

	if (parse_chord(p, text, &c) < 0 || drop_held(p, &c, text, strlen(text)) < 0)
		return -1;
	for (unsigned i = 0; i < c.count; i++)
		p->held.is_down[c.codes[i]] = true;
	return add_step(p, (struct step){ STEP_DOWN, .chord = c });
}

static int parse_up(struct script_parser *p, const char *text)
{
	struct chord named, c = { 0 };

	if (parse_chord(p, text, &named) < 0)
		return -1;
	if (!p->held.is_down[named.codes[named.count - 1]])
		return REFUSE(p, "the key for '%s' is not down", text);
	for (unsigned i = 0; i < named.count; i++) {
		if (p->held.is_down[named.codes[i]])
			c.codes[c.count++] = named.codes[i];
		p->held.is_down[named.codes[i]] = false;
	}
	return add_step(p, (struct step){ STEP_UP, .chord = c });
}

static int parse_sleep(struct script_parser *p, const char *text)
{
	struct step step = { .kind = STEP_SLEEP };

	if (duration_parse("sleep", text, 0, &step.duration_ns, &p->err) < 0)
		return -1;
	return step.duration_ns ? add_step(p, step) : 0;
}

static int parse_delay(struct script_parser *p, const char *text)
{
	return duration_parse("delay", text, 0, &p->delay_ns, &p->err);
}

static int parse_phase(struct script_parser *p, const char *name)
{
	if (strlen(name) > MAX_PHASE_SIZE)
		return REFUSE(p, "a phase's name has at most %d bytes", MAX_PHASE_SIZE);
	if (!strcmp(name, PHASE_ALL))
		return REFUSE(p, "reports call the whole run " PHASE_ALL "; choose another name");
	return add_step(p, (struct step){ STEP_PHASE, .phase = xstrdup(name) });
}

static int parse_repeat(struct script_parser *p, const char *text)
{
	struct number n;
	int64_t times;
	bool is_count = number_parse(text, &n) && number_in_units(n, 0, &times) && times >= 0 &&
			times <= MAX_REPEATS;

	if (p->depth == SCRIPT_MAX_DEPTH)
		return REFUSE(p, "repeats nest at most %d deep", SCRIPT_MAX_DEPTH);
	/* Even with a bad count, so that its `end` is not a second problem. */
	add_step(p, (struct step){ STEP_REPEAT, .times = is_count ? times : 1 });
	p->blocks[++p->depth] =
		(struct block){ .step = p->script->steps.count - 1, .held_before = p->held };
	if (!is_count)
		return REFUSE(p, "repeat: '%.60s' is not a whole number from 0 to %d", text,
			      MAX_REPEATS);
	return 0;
}

static int parse_end(struct script_parser *p, const char *text)
{
	(void)text;
	if (!p->depth)
		return REFUSE(p, "'end' has no 'repeat'");

	const struct block *body = &p->blocks[p->depth--];
	struct step *repeat = &p->script->steps.items[body->step];

	repeat->body_size = p->script->steps.count - body->step - 1;
	if (!repeat->body_size || !repeat->times) {
		for (size_t i = 1; i <= repeat->body_size; i++)
			free(repeat[i].phase);
		p->script->steps.count = body->step;
		p->held = body->held_before;
		return 0;
	}
	if (memcmp(&p->held, &body->held_before, sizeof(p->held)) != 0)
		return REFUSE(p,
			      "each 'down' and its 'up' must be on the same side of the repeat "
			      "in line %u",
			      repeat->line);
	return add_time(p, body->duration_ns, repeat->times);
}

enum operand { OPERAND_NONE, OPERAND_WORD, OPERAND_WORDS, OPERAND_VERBATIM };

static const struct verb {
	const char *name;
	enum operand operand;
	const char *example;
	int (*parse)(struct script_parser *p, const char *operand);
} verbs[] = {
	{ "type", OPERAND_VERBATIM, "type hello", parse_type },
	{ "key", OPERAND_WORD, "key ctrl+u", parse_key },
	{ "down", OPERAND_WORD, "down shift", parse_down },
	{ "up", OPERAND_WORD, "up shift", parse_up },
	{ "sleep", OPERAND_WORD, "sleep 600ms", parse_sleep },
	{ "delay", OPERAND_WORD, "delay 20ms", parse_delay },
	{ "phase", OPERAND_WORDS, "phase scroll", parse_phase },
	{ "repeat", OPERAND_WORD, "repeat 6", parse_repeat },
	{ "end", OPERAND_NONE, "end", parse_end },
};

static char *trim(char *text)
{
	size_t size = strlen(text);

	while (size && strchr(BLANKS, text[size - 1]))
		text[--size] = '\0';
	return text + strspn(text, BLANKS);
}

static int parse_operand(struct script_parser *p, const struct verb *verb, char *operand)
{
	if (verb->operand != OPERAND_VERBATIM)
		operand = trim(operand);

	bool is_missing = !*operand && verb->operand != OPERAND_NONE;
	bool has_more = verb->operand == OPERAND_NONE
				? *operand != '\0'
				: verb->operand == OPERAND_WORD && strpbrk(operand, BLANKS);

	if (!is_missing && !has_more)
		return verb->parse(p, operand);
	if (verb->parse == parse_repeat || verb->parse == parse_end)
		verb->parse(p, "1");
	return REFUSE(p, "expected a line like '%s'%s", verb->example,
		      strchr(operand, '#') ? "; a comment needs a line of its own" : "");
}

/* Text pasted from a web page has no-break spaces for plain ones. What is to be typed keeps them.
 */
static void replace_no_break_spaces(char *line)
{
	char *to = line, *word = line;
	const char *at = line;

	while (*at && !(to - word == sizeof("type") && !strncmp(word, "type", strlen("type")) &&
			strchr(BLANKS, to[-1]))) {
		bool is_no_break = !strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE));

		*to++ = is_no_break ? ' ' : *at;
		at += is_no_break ? strlen(NO_BREAK_SPACE) : 1;
		word += strchr(BLANKS, *word) != NULL;
	}
	memmove(to, at, strlen(at) + 1);
}

static int parse_line(struct script_parser *p, char *line)
{
	replace_no_break_spaces(line);

	char *word = line + strspn(line, BLANKS), *operand = word + strcspn(word, BLANKS);

	if (!*word || *word == '#')
		return 0;
	if (*operand)
		*operand++ = '\0';
	for (size_t i = 0; i < COUNT_OF(verbs); i++)
		if (!strcmp(word, verbs[i].name))
			return parse_operand(p, &verbs[i], operand);
	return REFUSE(
		p, "'%.60s' is not one of: type, key, down, up, sleep, delay, phase, repeat, end",
		word);
}

static void add_problem(struct script *s, unsigned line, const char *cause)
{
	*ARRAY_ADD(s->problems) = xasprintf("%u: %s", line, cause);
}

static void parse_lines(struct script_parser *p, const char *text, const char *end)
{
	while (text < end && p->script->problems.count < SCRIPT_MAX_PROBLEMS) {
		const char *stop = text;

		while (stop < end && *stop && *stop != '\n' && *stop != '\r')
			stop++;
		p->line++;
		if (stop < end && !*stop) {
			add_problem(p->script, p->line,
				    "this is not UTF-8 text: it holds a zero byte, as UTF-16 does");
			return;
		}

		AUTO_FREE char *line = xstrndup(text, (size_t)(stop - text));

		if (parse_line(p, line) < 0)
			add_problem(p->script, p->line, p->err.text);
		text = stop + (end - stop >= 2 && !memcmp(stop, "\r\n", 2) ? 2 : stop < end);
	}
}

int script_parse(struct script *s, const char *text, size_t size, struct layout *layout)
{
	struct script_parser p = { .script = s, .layout = layout, .delay_ns = DEFAULT_DELAY_NS };
	size_t byte_order_mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;

	parse_lines(&p, text + byte_order_mark, text + size);
	for (size_t i = 1; i <= p.depth && s->problems.count < SCRIPT_MAX_PROBLEMS; i++)
		add_problem(s, s->steps.items[p.blocks[i].step].line, "'repeat' has no 'end'");
	for (unsigned code = 0; code <= LAST_KEY; code++)
		if (p.held.is_down[code])
			add_step(&p, (struct step){ STEP_UP, .chord = { { (uint8_t)code }, 1 } });
	s->duration_ns = p.blocks[0].duration_ns;
	return s->problems.count ? -1 : 0;
}

void script_clear(struct script *s)
{
	for (size_t i = 0; i < s->steps.count; i++)
		free(s->steps.items[i].phase);
	ARRAY_FREE_ALL(s->problems);
	free(s->steps.items);
	*s = (struct script){ 0 };
}
