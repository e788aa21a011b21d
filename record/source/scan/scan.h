/* --scan: a source made of the #MP: lines that the command prints. */
#pragma once

#include "record/source/core/source_api.h"

struct scan;

/* The session closes it with its other sources. */
struct scan *scan_open(struct setup *setup, struct error *err);
/* Puts pipes in place of a command's output and error: see output_tee_start(). */
int scan_intercept(struct scan *s, int fds[3], struct error *err);
void scan_close_command_ends(struct scan *s);
/* Takes in the last lines. is_complete says that the command was not cut off in mid-line. */
void scan_finish(struct scan *s, int64_t end_ns, bool is_complete);
/* For a run that is not to be finished. */
void scan_abandon(struct scan *s);
