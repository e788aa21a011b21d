/* Commands with {name} in them, and the words that they become. */
#pragma once

#include <stdbool.h>

#include "common/base/alloc.h"

/* A list of them ends with a NULL name. The first of a name counts. */
struct template_binding {
	const char *name, *value;
};

/* How much of the text's start could be a name. */
size_t template_name_size(const char *text);
bool template_uses(const char *text, const char *name);
/* The first {name} outside quotes that has no binding, or NULL. The caller frees it. */
char *template_unbound(const char *command, const struct template_binding *bindings);
/* The caller frees these. In a command, a value is quoted to suit its place, so that a shell takes
 * it as it is; {name:raw} is not. Other braces stay, and so does ${name}. */
char *template_fill_command(const char *command, const struct template_binding *bindings);
char *template_fill_text(const char *text, const struct template_binding *bindings);

struct command_words {
	ARRAY(char *) words; /* followed by a NULL */
	bool needs_shell;    /* the words are then only a guess */
	bool has_open_quote;
};

/* Splits as a shell would, with its quotes and backslashes. */
struct command_words command_split(const char *command);
/* The first word that does not set a variable; "" if there is none. */
const char *command_program(const struct command_words *c);
void command_words_free(struct command_words *c);
