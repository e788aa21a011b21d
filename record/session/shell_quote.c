#include "record/session/shell_quote.h"

#include <string.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%@:,./"

void words_add_quoted(struct bytes *text, const char *word)
{
	if (*word && !word[strspn(word, PLAIN)]) {
		bytes_add(text, word, strlen(word));
		return;
	}
	bytes_add(text, "'", 1);
	for (; *word; word++)
		bytes_add(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
	bytes_add(text, "'", 1);
}

char *words_join(char *const *words)
{
	struct bytes text = { 0 };

	for (size_t i = 0; words[i]; i++) {
		if (i)
			bytes_add(&text, " ", 1);
		words_add_quoted(&text, words[i]);
	}
	bytes_add(&text, "", 1);
	return (char *)text.data;
}
