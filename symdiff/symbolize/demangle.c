#include "symdiff/symbolize/demangle.h"

#include <stdbool.h>
#include <string.h>

/* Keeps out libiberty.h, whose xrealloc() and the like clash with ours. The demanglers use none. */
#define LIBIBERTY_H
#include <libiberty/ansidecl.h>
#include <libiberty/demangle.h>

#include "common/base/alloc.h"

#define DIGITS "0123456789"
#define RUST_HASH_DIGITS 16
#define CLONE_NOTE " [clone ."

static const char *const clone_words[] = { "constprop", "isra",	       "part",	     "cold",
					   "lto_priv",	"llvm",	       "localalias", "clone",
					   "__uniq",	"specialized", "argprom",    "__part" };

/* Is the text a chain of suffixes, as in ".isra.0.cold"? */
static bool is_clone_suffix(const char *text)
{
	bool has_word = false;

	while (*text == '.') {
		size_t size = strcspn(++text, "."), i = 0;

		while (i < COUNT_OF(clone_words) &&
		       (strlen(clone_words[i]) != size || strncmp(text, clone_words[i], size) != 0))
			i++;
		if (i < COUNT_OF(clone_words))
			has_word = true;
		else if (!has_word || !size || strspn(text, DIGITS "ABCDEF") != size)
			return false;
		text += size;
	}
	return has_word;
}

static void cut_clone_suffix(char *name)
{
	char *note = strstr(name, CLONE_NOTE);

	if (note && note > name)
		*note = '\0';
	for (char *dot = name; *dot && (dot = strchr(dot + 1, '.'));)
		if (is_clone_suffix(dot))
			*dot = '\0';
}

/* For a name that another tool has demangled. */
static void cut_rust_hash(char *name)
{
	size_t size = strlen(name), hash_size = strlen("::h") + RUST_HASH_DIGITS;

	if (size > hash_size && !strncmp(name + size - hash_size, "::h", 3) &&
	    strspn(name + size - RUST_HASH_DIGITS, DIGITS "abcdef") == RUST_HASH_DIGITS)
		name[size - hash_size] = '\0';
}

/* Returns where "@plt" or the like stands in the symbol, after cutting it or a version off name. */
static const char *cut_version(char *name, const char *symbol)
{
	char *at = strchr(name, '@');

	if (!at || at == name)
		return "";

	const char *version = at + strspn(at, "@");
	bool is_version =
		*version && !version[strspn(version, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_." DIGITS)];
	if (!is_version && strcmp(at, "@plt") != 0)
		return "";
	*at = '\0';
	return is_version ? "" : symbol + (at - name);
}

static char *joined(char *start, const char *end)
{
	size_t size = strlen(start);

	start = xrealloc(start, size + strlen(end) + 1, 1);
	memcpy(start + size, end, strlen(end) + 1);
	return start;
}

static char *demangled(char *name, const char *source_name)
{
	if (strncmp(name, "_Z", 2) != 0 && strncmp(name, "_R", 2) != 0)
		return NULL;

	char *plain = rust_demangle(name, DMGL_NO_OPTS);
	if (!plain)
		return cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);

	const char *generics = source_name && name[1] == 'Z' ? strchr(source_name, '<') : NULL;
	return generics ? joined(plain, generics) : plain;
}

char *demangle_function(const char *symbol, const char *source_name)
{
	char *name = xstrdup(symbol);
	const char *stub = cut_version(name, symbol);

	cut_clone_suffix(name);

	char *plain = demangled(name, source_name);
	if (plain) {
		free(name);
		name = plain;
		cut_clone_suffix(name);
	}
	cut_rust_hash(name);
	return joined(name, stub);
}
