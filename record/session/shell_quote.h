/* Commands as text, and as the words of a shell. */
#pragma once

#include "common/base/bytes.h"

/* Adds the word, in quotes if a shell would need them to leave it as it is. */
void words_add_quoted(struct bytes *text, const char *word);
/* The caller frees it. */
char *words_join(char *const *words);
