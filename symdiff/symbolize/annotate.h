/* Copies a log, giving the frames of its samples their functions, files and lines. */
#pragma once

#include "common/cli/input.h"
#include "common/log/writer.h"
#include "symdiff/symbolize/modules.h"

int annotate_log(struct input *in, struct modules *modules, struct log_writer *w,
		 struct error *err);
