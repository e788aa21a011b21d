/* A run's scopes, by name and within the limits. figures.c gives them their time. */
#pragma once

#include "analyze/figures/figures.h"

enum scope_kind { SCOPE_RUN = 'a', SCOPE_PHASE = 'p', SCOPE_RANGE = 'r' };

struct scope *scopes_add(struct figures *f, enum scope_kind kind, const char *name);
/* Adds it if it is new. NULL if the name is left out. */
struct scope *scopes_find(struct figures *f, enum scope_kind kind, const char *name);
/* Names cannot be left out once they have figures, so streams that come after them are refused. */
int scopes_check_late_stream(const struct figures *f, struct error *err);
/* Once all names are known: tells it apart from another kind of scope with its name. */
void scope_settle_name(const struct figures *f, struct scope *scope);
struct scope_tally *scope_tally(const struct figures *f, struct scope *scope, uint32_t stream);
void scope_free(struct scope *scope);
