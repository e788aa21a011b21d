#include "record/bench/template.h"

#include <string.h>

#include "record/session/shell_quote.h"

#define VARIABLE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SPECIAL_IN_DOUBLE_QUOTES "$`\"\\"

struct placeholder {
	const char *name;
	size_t name_size, size; /* the second is 0 if there is none */
	bool is_raw;
};

size_t template_name_size(const char *text)
{
	return strspn(text, VARIABLE_CHARACTERS "-");
}

static struct placeholder placeholder_at(const char *text, const char *at)
{
	if (*at != '{' || (at > text && at[-1] == '$'))
		return (struct placeholder){ 0 };

	struct placeholder p = { .name = at + 1, .name_size = template_name_size(at + 1) };
	const char *rest = p.name + p.name_size;
	p.is_raw = !strncmp(rest, ":raw}", strlen(":raw}"));
	if (p.name_size && (p.is_raw || *rest == '}'))
		p.size = (size_t)(strchr(rest, '}') + 1 - at);
	return p;
}

static const char *value_of(const struct placeholder *p, const struct template_binding *bindings)
{
	for (const struct template_binding *b = bindings; p->size && b->name; b++)
		if (!strncmp(b->name, p->name, p->name_size) && !b->name[p->name_size])
			return b->value;
	return NULL;
}

bool template_uses(const char *text, const char *name)
{
	const struct template_binding only[] = { { name, "" }, { 0 } };

	for (const char *at = text; *at; at++) {
		struct placeholder p = placeholder_at(text, at);

		if (value_of(&p, only))
			return true;
	}
	return false;
}

/* How many characters go together at this place. *quote is the one that is open, or 0. */
static size_t step_over(const char *at, char *quote)
{
	if (*at == '\\' && at[1] && *quote != '\'')
		return 2;
	if (*at == *quote)
		*quote = 0;
	else if (!*quote && (*at == '\'' || *at == '"'))
		*quote = *at;
	return 1;
}

char *template_unbound(const char *command, const struct template_binding *bindings)
{
	char quote = 0;

	for (const char *at = command; *at; at += step_over(at, &quote)) {
		struct placeholder p = placeholder_at(command, at);

		if (!quote && p.size && !value_of(&p, bindings))
			return xstrndup(p.name, p.name_size);
	}
	return NULL;
}

static void add_value(struct bytes *out, const char *value, char quote)
{
	if (!quote) {
		words_add_quoted(out, value);
		return;
	}
	for (; *value; value++) {
		if (quote == '\'' && *value == '\'')
			bytes_add(out, "'\\'", 3);
		else if (quote == '"' && strchr(SPECIAL_IN_DOUBLE_QUOTES, *value))
			bytes_add(out, "\\", 1);
		bytes_add(out, value, 1);
	}
}

static char *fill(const char *text, const struct template_binding *bindings, bool is_command)
{
	struct bytes out = { 0 };
	char quote = 0;

	for (const char *at = text; *at;) {
		struct placeholder p = placeholder_at(text, at);
		const char *value = value_of(&p, bindings);
		size_t size = value ? p.size : is_command ? step_over(at, &quote) : 1;

		if (!value)
			bytes_add(&out, at, size);
		else if (p.is_raw || !is_command)
			bytes_add(&out, value, strlen(value));
		else
			add_value(&out, value, quote);
		at += size;
	}
	bytes_add(&out, "", 1);
	return (char *)out.data;
}

char *template_fill_command(const char *command, const struct template_binding *bindings)
{
	return fill(command, bindings, true);
}

char *template_fill_text(const char *text, const struct template_binding *bindings)
{
	return fill(text, bindings, false);
}

static bool sets_variable(const char *word)
{
	size_t size = strspn(word, VARIABLE_CHARACTERS);

	return size && word[size] == '=';
}

/* Its keywords, and those of its commands that are not programs as well. */
static bool is_shell_word(const char *word)
{
	static const char *const words[] = { "!",      ".",	  ":",	    "{",     "case",
					     "cd",     "command", "eval",   "exec",  "exit",
					     "export", "for",	  "if",	    "read",  "set",
					     "trap",   "type",	  "ulimit", "umask", "unset",
					     "until",  "wait",	  "while" };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (!strcmp(word, words[i]))
			return true;
	return sets_variable(word);
}

/* Takes one word, and returns what follows it. */
static const char *split_word(struct command_words *c, const char *at)
{
	struct bytes word = { 0 };
	char quote = 0;

	c->needs_shell |= *at == '#' || *at == '~';
	while (*at && (quote || (*at != ' ' && *at != '\t'))) {
		char before = quote;
		size_t size = step_over(at, &quote);

		if (size == 1 && quote == before) {
			c->needs_shell |=
				quote != '\'' && strchr(quote ? "$`" : "$`|&;<>()*?[\n", *at);
			bytes_add(&word, at, 1);
		} else if (size == 2) {
			bool keeps_backslash = quote && !strchr(SPECIAL_IN_DOUBLE_QUOTES, at[1]);

			c->needs_shell |= at[1] == '\n';
			bytes_add(&word, keeps_backslash ? at : at + 1, keeps_backslash ? 2 : 1);
		}
		at += size;
	}
	c->has_open_quote = quote;
	bytes_add(&word, "", 1);
	*ARRAY_ADD(c->words) = (char *)word.data;
	return at;
}

struct command_words command_split(const char *command)
{
	struct command_words c = { 0 };

	for (const char *at = command; *(at += strspn(at, " \t"));)
		at = split_word(&c, at);
	c.needs_shell |= c.words.count && is_shell_word(c.words.items[0]);
	ARRAY_RESERVE(c.words, c.words.count + 1);
	return c;
}

const char *command_program(const struct command_words *c)
{
	for (size_t i = 0; i < c->words.count; i++)
		if (!sets_variable(c->words.items[i]))
			return c->words.items[i];
	return "";
}

void command_words_free(struct command_words *c)
{
	ARRAY_FREE_ALL(c->words);
}
