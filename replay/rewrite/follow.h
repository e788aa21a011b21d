/* --follow: reads a log while it is being written. */
#pragma once

#include "replay/rewrite/sink.h"

/* Ends when the recorder has, or when interrupt_was_seen(). Damage goes to `warn` as well. */
int follow_log(const char *path, struct sink *sink, void (*warn)(const char *text),
	       struct error *err);
