/* What a source calls while it opens, and how what it offers is matched with what -e asks for. */
#pragma once

#include "record/source/core/source_set.h"

/* Takes a zeroed source, from here on the session's to close. Do this before adding its streams. */
void setup_add_source(struct setup *setup, struct source *src, const struct source_ops *ops);
/* The first source with these ops that an earlier row added, or NULL. */
struct source *setup_find_source(const struct setup *setup, const struct source_ops *ops);
/* Whether a source that an earlier row added has read_at_label, and a wanted stream. */
bool setup_reads_at_labels(const struct setup *setup);
/* Might a stream whose name starts so be wanted? It spares the cost of opening a device. */
bool setup_may_want(const struct setup *setup, const char *prefix);
/* The same for a stream that is not in the set `default`. */
bool setup_may_be_named(const struct setup *setup, const char *prefix);
/* Says why the streams that match the glob `names` cannot be had: "CAUSE; CURE". --list shows it,
 * and it is the error for a request that nothing else meets. */
void setup_unavailable(struct setup *setup, const char *names, const char *fmt, ...) PRINTF_LIKE(3);
/* A line of --list for something that is not offered as a stream, such as an event's name. */
void setup_list(struct setup *setup, const char *name, const char *unit, const char *about);
/* These hold for every run. The user sees a warning once. */
void setup_set_info(struct setup *setup, const char *key, const char *fmt, ...) PRINTF_LIKE(3);
void setup_warn(struct setup *setup, const char *fmt, ...) PRINTF_LIKE(2);
/* For the commands that are recorded. */
void setup_set_environment(struct setup *setup, const char *name, const char *value);

/* For the session: adds an item of -e, which must outlive the set, unless it is a repeat. */
void setup_add_request(struct source_set *s, char *text);
/* Calls each row of a NULL-terminated table. */
int setup_open_sources(struct source_set *s, source_open_fn *const *table, struct error *err);
/* Whether the stream is wanted, and if so its rank and is_named. */
bool setup_offer(struct source_set *s, const struct stream *stream, enum offer offer,
		 struct source_slot_stream *kept);
