/* --follow: reads a log while it is being written. */
#pragma once

#include "replay/rewrite/sink.h"

/* Ends when the recorder has, or when interrupt_was_seen().   */
int follow_log(const char *path, struct sink *sink, struct error *err);
