#include "analyze/figures/expression.h"

#include <ctype.h>
#include <math.h>

#include "common/base/strings.h"

#define MAX_DEPTH 64

struct expression_parser {
	const char *text, *at;
	int depth;
	struct expression *e;
	struct error *err;
};

static int fail(const struct expression_parser *p, const char *problem)
{
	return error_set(p->err, STATUS_USAGE, "--derive '%.200s': %s at %s%.40s%s", p->text,
			 problem, *p->at ? "'" : "the end", p->at, *p->at ? "'" : "");
}

static char peek(struct expression_parser *p)
{
	while (isspace((unsigned char)*p->at))
		p->at++;
	return *p->at;
}

static bool accept(struct expression_parser *p, char c)
{
	if (peek(p) != c)
		return false;
	p->at++;
	return true;
}

static int emit(struct expression_parser *p, struct instruction instruction)
{
	*ARRAY_ADD(p->e->program) = instruction;
	return 0;
}

static size_t word_size(const char *at)
{
	size_t size = 0;

	while (isalnum((unsigned char)at[size]) || (at[size] && strchr("_.:", at[size])) ||
	       at[size] & 0x80)
		size++;
	return size;
}

/* A function takes no arithmetic, so a * in its brackets is part of a glob. */
static size_t glob_size(const char *at)
{
	size_t size = word_size(at);

	while (at[size] == '*' || at[size] == '?' || (at[size] == '[' && strchr(at + size, ']'))) {
		size += at[size] == '[' ? strcspn(at + size, "]") + 1 : 1;
		size += word_size(at + size);
	}
	return size;
}

bool expression_needs_braces(const char *name)
{
	return name[word_size(name)];
}

static int parse_term(struct expression_parser *p, enum figure figure, bool is_bare)
{
	bool quoted = accept(p, '{');
	size_t size = quoted ? strcspn(p->at, "}") : is_bare ? word_size(p->at) : glob_size(p->at);

	if (!size)
		return fail(p, is_bare ? "expected a number, a name or ("
				       : "expected a stream's name");
	*ARRAY_ADD(p->e->terms) = (struct term){ xstrndup(p->at, size), figure, is_bare };
	p->at += size;
	if (quoted && !accept(p, '}'))
		return fail(p, "expected }");
	return emit(p, (struct instruction){ .operation = 't', .term = p->e->terms.count - 1 });
}

static bool is_word(const char *at, size_t size, const char *word)
{
	return size == strlen(word) && !strncmp(at, word, size);
}

static int parse_call(struct expression_parser *p, size_t size)
{
	static const struct {
		const char *name;
		enum figure figure;
	} functions[] = { { "mean", FIGURE_MEAN },
			  { "total", FIGURE_TOTAL },
			  { "min", FIGURE_MIN },
			  { "max", FIGURE_MAX } };

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		if (!is_word(p->at, size, functions[i].name))
			continue;
		p->at = strchr(p->at, '(') + 1;
		if (parse_term(p, functions[i].figure, false) < 0)
			return -1;
		return accept(p, ')')
			       ? 0
			       : fail(p,
				      "a function takes one stream or glob (write {page-faults} for "
				      "a name that holds an operator); expected )");
	}
	return fail(p, "the functions are mean, total, min and max; there is no such one");
}

static int parse_sum(struct expression_parser *p);

static int parse_operand(struct expression_parser *p)
{
	struct number constant;
	size_t word = word_size(p->at), numeral = number_scan(p->at, strlen(p->at), &constant);

	if (numeral && numeral >= word) {
		p->at += numeral;
		return emit(p, (struct instruction){ .operation = 'c',
						     .constant = number_to_double(constant) });
	}
	if (word && p->at[word + strspn(p->at + word, " \t")] == '(')
		return parse_call(p, word);
	if (!is_word(p->at, word, "duration"))
		return parse_term(p, FIGURE_MEAN, true);
	p->at += word;
	return emit(p, (struct instruction){ .operation = 'd' });
}

static int parse_factor(struct expression_parser *p)
{
	int rc;

	if (p->depth++ > MAX_DEPTH)
		return fail(p, "over the limit of 64 nested brackets and signs");
	if (accept(p, '-'))
		rc = parse_factor(p) < 0 ? -1 : emit(p, (struct instruction){ .operation = 'n' });
	else if (accept(p, '+'))
		rc = parse_factor(p);
	else if (accept(p, '('))
		rc = parse_sum(p) < 0 ? -1 : accept(p, ')') ? 0 : fail(p, "expected )");
	else
		rc = parse_operand(p);
	p->depth--;
	return rc;
}

static int parse_chain(struct expression_parser *p, const char *operators,
		       int (*parse_part)(struct expression_parser *))
{
	if (parse_part(p) < 0)
		return -1;
	while (peek(p) && strchr(operators, *p->at)) {
		char operation = *p->at++;

		if (parse_part(p) < 0)
			return -1;
		emit(p, (struct instruction){ .operation = operation });
	}
	return 0;
}

static int parse_product(struct expression_parser *p)
{
	return parse_chain(p, "*/", parse_factor);
}

static int parse_sum(struct expression_parser *p)
{
	return parse_chain(p, "+-", parse_product);
}

int expression_parse(struct expression *e, const char *text, struct error *err)
{
	const char *equals = text + strcspn(text, "=");
	const char *open = memchr(text, '[', (size_t)(equals - text));
	const char *close = open ? memchr(open, ']', (size_t)(equals - open)) : NULL;
	struct expression_parser p = { .text = text, .at = equals + 1, .e = e, .err = err };

	*e = (struct expression){ .name = copy_trimmed(text, close ? open : equals),
				  .unit = close ? copy_trimmed(open + 1, close) : xstrdup("") };
	if (!*equals || !*e->name)
		return error_set(
			err, STATUS_USAGE,
			"--derive '%.200s': expected NAME=EXPR, as in ipc=total(instructions)/total(cycles)",
			text);
	if (parse_sum(&p) < 0)
		return -1;
	return peek(&p) ? fail(&p, "expected + - * or /") : 0;
}

static double apply(char operation, double a, double b)
{
	if (operation == '/')
		return b == 0 ? NAN : a / b;
	return operation == '+' ? a + b : operation == '-' ? a - b : a * b;
}

double expression_evaluate(const struct expression *e, const double *values, double duration_s)
{
	/* Each level of nesting keeps at most a sum and a product waiting. */
	double stack[2 * (MAX_DEPTH + 1) + 2];
	size_t size = 1;

	stack[0] = NAN;
	for (size_t i = 0; i < e->program.count; i++) {
		const struct instruction *in = &e->program.items[i];

		if (in->operation == 't') {
			stack[size++] = values[in->term];
		} else if (in->operation == 'c' || in->operation == 'd') {
			stack[size++] = in->operation == 'c' ? in->constant : duration_s;
		} else if (in->operation == 'n') {
			stack[size - 1] = -stack[size - 1];
		} else if (size > 1) {
			size--;
			stack[size - 1] = apply(in->operation, stack[size - 1], stack[size]);
		}
	}
	return isfinite(stack[size - 1]) ? stack[size - 1] : NAN;
}

void expression_free(struct expression *e)
{
	for (size_t i = 0; i < e->terms.count; i++)
		free(e->terms.items[i].name);
	free(e->terms.items);
	free(e->program.items);
	free(e->name);
	free(e->unit);
}
