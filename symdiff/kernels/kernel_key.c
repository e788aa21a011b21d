#include "symdiff/kernels/kernel_key.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "common/base/bytes.h"
#include "common/base/strings.h"

#define MAX_DEPTH 64

/* Names that Inductor, XLA, TorchScript, nvFuser and Julia end with a count or a hash. */
static const char *const generated_stems[] = {
	"triton_*fused*", "triton_",   "triton_poi", "triton_red",    "triton_per",
	"triton_tem",	  "fusion",    "*_fusion",   "gemm_fusion_*", "wrapped_*",
	"fused_*_",	  "nvfuser_*", "julia_*",
};

struct span {
	const char *at, *end;
};

static bool starts_with(struct span s, const char *text)
{
	return (size_t)(s.end - s.at) >= strlen(text) && !memcmp(s.at, text, strlen(text));
}

static bool skip_text(struct span *s, const char *text)
{
	bool found = starts_with(*s, text);

	s->at += found ? strlen(text) : 0;
	return found;
}

static bool equals(struct span s, const char *text)
{
	return (size_t)(s.end - s.at) == strlen(text) && starts_with(s, text);
}

static bool is_word_letter(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static struct span take_word(struct span *s)
{
	const char *start = s->at;

	while (s->at < s->end && is_word_letter(*s->at))
		s->at++;
	return (struct span){ start, s->at };
}

/* Moves past the brackets that open at s->at, and gives what is inside them. */
static struct span take_group(struct span *s)
{
	const char open = *s->at, close = open == '(' ? ')' : '>', *start = ++s->at;

	for (size_t depth = 1; s->at < s->end; s->at++) {
		depth += (size_t)((*s->at == open) - (*s->at == close));
		if (!depth)
			return (struct span){ start, s->at++ };
	}
	return (struct span){ start, s->end };
}

static void put(struct bytes *out, const char *text)
{
	bytes_add(out, text, strlen(text));
}

static void put_word(struct bytes *out, struct span word)
{
	/* 4u, 4ul and 4 are one number. */
	while (is_digit(*word.at) && strchr("uUlL", word.end[-1]))
		word.end--;
	if (equals(word, "true") || equals(word, "false"))
		put(out, *word.at == 't' ? "1" : "0");
	else
		bytes_add(out, word.at, (size_t)(word.end - word.at));
	put(out, " ");
}

static void put_list(struct bytes *out, struct span s, int depth);

static void put_group(struct bytes *out, struct span *s, int depth)
{
	bool is_round = *s->at == '(';
	struct span inside = take_group(s);

	/* A cast, as in (int)7. */
	if (is_round && s->at < s->end && (is_digit(*s->at) || *s->at == '-'))
		return;
	/* (anonymous namespace), or the parameters of a function that holds a lambda. Nsight
	 * Systems writes <unnamed>, and T1 for a parameter's type. */
	if (is_round ? starts_with(*s, "::") || skip_text(s, " const::")
		     : equals(inside, "unnamed")) {
		skip_text(s, "::");
		put(out, "::");
	} else if (skip_text(&inside, "instance ")) {
		put_list(out, inside, depth + 1);
	} else {
		put(out, is_round ? "(" : "<");
		put_list(out, inside, depth + 1);
		put(out, is_round ? ")" : ">");
	}
}

/* LLVM writes 'lambda'(int) and 'lambda0'(int) for GCC's {lambda(int)#1} and {lambda(int)#2}. */
static void put_llvm_lambda(struct bytes *out, struct span *s, int depth)
{
	struct span digits = take_word(s);
	char number[32];

	snprintf(number, sizeof(number), "%lu ",
		 digits.at == digits.end ? 1 : strtoul(digits.at, NULL, 10) + 2);
	put(out, "lambda (");
	if (skip_text(s, "'") && starts_with(*s, "("))
		put_list(out, take_group(s), depth + 1);
	put(out, ")");
	put(out, number);
}

/* Writes types and values, parted by commas, in one spelling. */
static void put_list(struct bytes *out, struct span s, int depth)
{
	bool starts_type = true, owes_const = false; /* const float* is written float const* */

	if (depth > MAX_DEPTH) {
		bytes_add(out, s.at, (size_t)(s.end - s.at));
		return;
	}
	while (s.at < s.end) {
		if (is_word_letter(*s.at)) {
			struct span word = take_word(&s);
			bool is_return_type = equals(word, "void") && s.end - s.at > 1 &&
					      *s.at == ' ' && !strchr("*&", s.at[1]) &&
					      !starts_with(s, " const") && !starts_with(s, " (*");

			if (starts_type && equals(word, "const"))
				owes_const = true;
			else if (!is_return_type)
				put_word(out, word);
			starts_type = false;
		} else if (*s.at == '(' || *s.at == '<') {
			put_group(out, &s, depth);
		} else if (skip_text(&s, "'lambda")) {
			put_llvm_lambda(out, &s, depth);
		} else {
			if (owes_const && strchr("*&,", *s.at)) {
				put(out, "const ");
				owes_const = false;
			}
			starts_type |= *s.at == ',';
			if (!strchr(" {}[]#", *s.at))
				bytes_add(out, s.at, 1);
			s.at++;
		}
	}
	put(out, owes_const ? "const " : "");
}

static char *respelled(struct span s)
{
	struct bytes out = { 0 };

	put_list(&out, s, 0);
	bytes_add(&out, "", 1);
	return (char *)out.data;
}

/* Takes the return type off the name, and the parameters, which it gives. */
static struct span split_signature(struct span *name)
{
	struct span parameters = { name->end, name->end };
	const char *after_space = name->at;
	bool is_cpp = false;

	for (struct span s = *name; s.at < s.end;) {
		const char *start = s.at;

		if (*start == '(' || *start == '<') {
			struct span inside = take_group(&s);

			is_cpp |= start > after_space;
			if (*start == '(' && s.at == s.end && start > after_space) {
				parameters = inside;
				name->end = start;
			}
		} else if (*s.at++ == ' ' && s.at < s.end && *s.at != '[') {
			after_space = s.at;
			is_cpp = false;
		}
	}
	/* Other names may hold spaces, as "copy HtoD" does. */
	if (is_cpp)
		name->at = after_space;
	return parameters;
}

static void cut_ending(struct span *s, const char *ending)
{
	size_t size = strlen(ending);

	if ((size_t)(s->end - s->at) > size && !memcmp(s->end - size, ending, size))
		s->end -= size;
}

/* The name less its serial number if it is a generated one, which may have no number; else NULL. */
static char *generated_stem(struct span name)
{
	const char *digits = name.end;

	while (digits > name.at && is_digit(digits[-1]))
		digits--;
	if (digits < name.end && digits > name.at && strchr("_.", digits[-1]))
		name.end = digits - 1;

	char *stem = xstrndup(name.at, (size_t)(name.end - name.at));
	for (size_t i = 0; i < COUNT_OF(generated_stems) && !strchr(stem, '<'); i++)
		if (!fnmatch(generated_stems[i], stem, 0))
			return stem;
	free(stem);
	return NULL;
}

struct kernel_key kernel_key_of(const char *text)
{
	struct span name = { text, text + strlen(text) };

	cut_ending(&name, " [clone .kd]");
	cut_ending(&name, " (.kd)");
	cut_ending(&name, ".kd");

	struct span parameters = split_signature(&name);
	char *stem = generated_stem(name);

	return (struct kernel_key){ stem ? stem : respelled(name), respelled(parameters), stem };
}
