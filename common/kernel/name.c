#include "common/kernel/name.h"

#include <ctype.h>

#include "common/base/bytes.h"
#include "common/base/intern.h"

#define DOTS "..."
#define DOTS_SIZE (sizeof(DOTS) - 1)
#define MIN_START 12 /* bytes of a name's start that always show */
#define MIN_TELLING_WORD 6
#define MAX_DULL_WORD 32
#define MAX_PIECE 14
#define MAX_PIECES 5

static bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c & 0x80;
}

static bool skip(const char **at, const char *text)
{
	bool found = !strncmp(*at, text, strlen(text));

	*at += found ? strlen(text) : 0;
	return found;
}

/* What follows the bracket that closes the one at `at`. */
static const char *past_group(const char *at)
{
	size_t depth = 0;

	do
		depth += (size_t)(!!strchr("([{", *at) - !!strchr(")]}", *at));
	while (*++at && depth);
	return at;
}

/* Of a lambda, only the type of its last parameter is worth keeping: it is often the data type. */
static const char *add_lambda(struct bytes *out, const char *lambda)
{
	const char *end = past_group(lambda), *last = memchr(lambda, ')', (size_t)(end - lambda));
	const char *first = last;

	while (first && is_word(first[-1]))
		first--;
	if (first != last) {
		bytes_add(out, "(", 1);
		bytes_add(out, first, (size_t)(last - first) + 1);
	}
	return end;
}

/* A kernel returns void, which a template may spell as std::enable_if<...>::type. */
static const char *past_return_type(const char *name)
{
	const char *type = strncmp(name, "std::enable_if<", 15) ? NULL : strstr(name, "::type ");

	if (type)
		return type + strlen("::type ");
	skip(&name, "void ");
	return name;
}

enum detail { WITH_TEMPLATES, WITH_PARAMETERS, IN_FULL };

static char *tidy(const char *name, enum detail detail)
{
	struct bytes out = { 0 };
	bool is_brief = detail == WITH_TEMPLATES, in_template = false;

	if (detail == IN_FULL)
		return xstrdup(name);
	for (const char *at = name = past_return_type(name); *at;) {
		const char *word = at;

		if (skip(&at, "(anonymous namespace)::") || skip(&at, "<unnamed>::"))
			continue;
		if (is_brief &&
		    (skip(&at, "::operator()() const") || skip(&at, "::operator ()() const")))
			continue;
		if (is_brief && (!strncmp(at, "::{lambda", 9) || !strncmp(at, "::[lambda", 9))) {
			at = add_lambda(&out, at + 2);
		} else if (is_brief && *at == '(' && at > name && (in_template || at[-1] != ' ')) {
			at = past_group(at);
		} else if (is_word(*at)) {
			while (is_word(*at))
				at++;
			if (!skip(&at, "::"))
				bytes_add(&out, word, (size_t)(at - word));
		} else {
			in_template |= *at == '<';
			if (!(in_template && *at == ' ' && (at[-1] == ',' || strchr(">*&", at[1]))))
				bytes_add(&out, at, 1);
			at++;
		}
	}
	bytes_add(&out, "", 1);
	return (char *)out.data;
}

struct piece {
	size_t from, to;
};

struct short_name {
	const char *full;
	char *tidied, *shown;
	struct piece pieces[MAX_PIECES]; /* of `tidied` that must show, the newest last */
	size_t piece_count;
};

struct name_list {
	struct short_name *items;
	size_t count, width;
};

/* For each name, the first of those that show alike; or NAMES_NONE if it is like no other. */
static size_t *find_alike(const struct name_list *l, bool by_shown)
{
	size_t *firsts = xcalloc(l->count, sizeof(*firsts));
	AUTO_FREE size_t *by_text = xcalloc(l->count, sizeof(*by_text));
	struct names texts = { 0 };

	for (size_t i = 0; i < l->count; i++) {
		size_t known = texts.count;
		size_t text = names_add(&texts, by_shown ? l->items[i].shown : l->items[i].tidied);

		if (text == known) {
			by_text[text] = i;
			firsts[i] = NAMES_NONE;
		} else {
			firsts[i] = firsts[by_text[text]] = by_text[text];
		}
	}
	names_clear(&texts);
	return firsts;
}

static void tidy_all(struct name_list *l)
{
	for (size_t i = 0; i < l->count; i++)
		l->items[i].tidied = tidy(l->items[i].full, WITH_TEMPLATES);
	for (enum detail detail = WITH_PARAMETERS; detail <= IN_FULL; detail++) {
		AUTO_FREE size_t *alike = find_alike(l, false);

		for (size_t i = 0; i < l->count; i++) {
			if (alike[i] == NAMES_NONE)
				continue;
			free(l->items[i].tidied);
			l->items[i].tidied = tidy(l->items[i].full, detail);
		}
	}
}

/* Data types, and the wrappers that PyTorch puts around an operation, say little about a kernel. */
static bool is_telling(const char *word, size_t size)
{
	static const char *const dull[] = { "unsigned",		"double",	"Float16",
					    "nv_bfloat16",	"OpaqueType",	"aryFunctor",
					    "gpu_kernel_impl",	"ReduceOp",	"func_wrapper",
					    "OffsetCalculator", "ListMetadata", "WithCast",
					    "WithoutCast" };

	for (size_t i = 0; i < COUNT_OF(dull) && size <= MAX_DULL_WORD; i++)
		if (memmem(word, size, dull[i], strlen(dull[i])))
			return false;
	return size >= MIN_TELLING_WORD;
}

/* Finds the first telling word at or after piece->to. */
static bool next_word(const char *text, struct piece *piece)
{
	while (text[piece->to]) {
		for (piece->from = piece->to; text[piece->from] && !is_word(text[piece->from]);)
			piece->from++;
		for (piece->to = piece->from; is_word(text[piece->to]);)
			piece->to++;
		if (is_telling(text + piece->from, piece->to - piece->from))
			return true;
	}
	return false;
}

struct word_use {
	size_t names, latest; /* how many hold the word, and 1 + the last that did */
};

/* Dozens of PyTorch's kernels are one template, and the rarest of its arguments says which. */
static void mark_rarest_words(struct name_list *l)
{
	struct names words = { 0 };
	ARRAY(struct word_use) uses = { 0 };

	ARRAY_RESERVE(uses, 1);
	for (size_t i = 0; i < 2 * l->count; i++) {
		struct short_name *n = &l->items[i % l->count];
		size_t fewest = SIZE_MAX;

		for (struct piece p = { .to = strcspn(n->tidied, "<") };
		     next_word(n->tidied, &p);) {
			size_t word = names_add_bytes(&words, n->tidied + p.from, p.to - p.from);

			ARRAY_RESERVE(uses, word + 1);
			if (i < l->count) {
				uses.items[word].names += uses.items[word].latest != i + 1;
				uses.items[word].latest = i + 1;
			} else if (uses.items[word].names < fewest) {
				fewest = uses.items[word].names;
				n->pieces[0] = (struct piece){
					p.from, p.to - p.from < l->width ? p.to : p.from + l->width
				};
				n->piece_count = 1;
			}
		}
	}
	free(uses.items);
	names_clear(&words);
}

static size_t character_start(const char *text, size_t at)
{
	while (at && (text[at] & 0xc0) == 0x80)
		at--;
	return at;
}

static int compare_pieces(const void *left, const void *right)
{
	return COMPARE(((const struct piece *)left)->from, ((const struct piece *)right)->from);
}

/* The first `start` bytes and the pieces, with dots for what lies between. */
static char *join(const struct short_name *n, size_t start)
{
	struct piece pieces[MAX_PIECES + 2] = { { 0, start } };
	size_t size = strlen(n->tidied), count = n->piece_count + 2, done = 0;
	char *text = xstrdup("");

	memcpy(pieces + 1, n->pieces, n->piece_count * sizeof(*pieces));
	pieces[count - 1] = (struct piece){ size, size };
	qsort(pieces + 1, count - 1, sizeof(*pieces), compare_pieces);
	for (size_t i = 0; i < count; i++) {
		size_t from = character_start(n->tidied, pieces[i].from);
		size_t to = character_start(n->tidied, pieces[i].to);
		bool has_gap = from > done + DOTS_SIZE;

		if (to <= done)
			continue;
		from = has_gap ? from : done;
		/* A word may stand first in place of a wrapper, but a bare number would puzzle. */
		has_gap &= *text || isdigit((unsigned char)n->tidied[from]);
		xappendf(&text, "%s%.*s", has_gap ? DOTS : "", (int)(to - from), n->tidied + from);
		done = to;
	}
	return text;
}

/* PyTorch wraps dozens of operations in each of these templates. */
static bool is_wrapper(const char *name)
{
	return skip(&name, "vectorized_elementwise_kernel<") ||
	       skip(&name, "unrolled_elementwise_kernel<") || skip(&name, "elementwise_kernel<") ||
	       skip(&name, "multi_tensor_apply_kernel<");
}

/* The start gives way first, and then the oldest piece. A wrapper goes all at once. */
static void fit(struct short_name *n, size_t width)
{
	size_t size = strlen(n->tidied), start = size < width ? size : width;

	for (;;) {
		free(n->shown);
		n->shown = join(n, start);

		size_t shown = strlen(n->shown);
		if (shown <= width || (start <= 1 && !n->piece_count))
			return;
		if (start && n->piece_count && is_wrapper(n->tidied)) {
			start = 0;
		} else if (start > MIN_START || !n->piece_count) {
			start--;
		} else if (--n->pieces[0].to <= n->pieces[0].from + DOTS_SIZE) {
			memmove(n->pieces, n->pieces + 1, --n->piece_count * sizeof(*n->pieces));
			start = size < width ? size : width;
		}
	}
}

/* Marks the part of a word, between underscores, in which a name departs from the others. */
static void mark_difference(struct short_name *n, size_t at)
{
	struct piece p = { at, at + !!n->tidied[at] };

	while (p.from && at - p.from < MAX_PIECE / 2 &&
	       isalnum((unsigned char)n->tidied[p.from - 1]))
		p.from--;
	while (p.to - p.from < MAX_PIECE && isalnum((unsigned char)n->tidied[p.to]))
		p.to++;
	n->pieces[n->piece_count++] = p;
}

static void tell_apart(struct name_list *l)
{
	AUTO_FREE size_t *alike = find_alike(l, true);
	AUTO_FREE size_t *shared = xcalloc(l->count, sizeof(*shared)); /* by a group's first */

	for (size_t i = 0; i < l->count; i++) {
		if (alike[i] == NAMES_NONE)
			continue;

		const char *own = l->items[i].tidied, *first = l->items[alike[i]].tidied;
		size_t size = 0;
		while (own[size] && own[size] == first[size])
			size++;
		if (i == alike[i] || size < shared[alike[i]])
			shared[alike[i]] = size;
	}
	for (size_t i = 0; i < l->count; i++) {
		if (alike[i] == NAMES_NONE)
			continue;
		mark_difference(&l->items[i], shared[alike[i]]);
		fit(&l->items[i], l->width);
	}
}

/* Where there is no room for the differences, a number stands for them. */
static void number_the_rest(struct name_list *l)
{
	AUTO_FREE size_t *alike = find_alike(l, true);

	for (size_t i = 0, number = 0; i < l->count; i++) {
		if (alike[i] == NAMES_NONE)
			continue;

		AUTO_FREE char *suffix = xasprintf(" #%zu", ++number);
		fit(&l->items[i], l->width > strlen(suffix) ? l->width - strlen(suffix) : 1);
		xappendf(&l->items[i].shown, "%s", suffix);
	}
}

char **kernel_short_names(const char *const *names, size_t count, size_t width)
{
	char **results = xcalloc(count, sizeof(*results));
	struct name_list l = { xcalloc(count, sizeof(*l.items)), .width = width };
	struct names distinct = { 0 };

	for (size_t i = 0; i < count; i++)
		l.items[names_add(&distinct, names[i])].full = names[i];
	l.count = distinct.count;
	tidy_all(&l);
	mark_rarest_words(&l);
	for (size_t i = 0; i < l.count; i++)
		fit(&l.items[i], width);
	for (int round = 1; round < MAX_PIECES; round++)
		tell_apart(&l);
	number_the_rest(&l);

	for (size_t i = 0; i < count; i++)
		results[i] = xstrdup(l.items[names_find(&distinct, names[i])].shown);
	for (size_t i = 0; i < l.count; i++) {
		free(l.items[i].tidied);
		free(l.items[i].shown);
	}
	free(l.items);
	names_clear(&distinct);
	return results;
}
