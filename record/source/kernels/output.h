/* The way of traced launches into a run's log, and of the notes on those that are missing. */
#pragma once

#include "common/base/intern.h"
#include "common/label/launch_items.h"
#include "common/log/notes.h"
#include "record/source/core/source.h"

/* A launch, with what is known of it so far. Its times are on CLOCK_MONOTONIC. */
struct traced_launch {
	struct launch_item item;
	const char *name;
};

/* Set `src`, and zero the rest. */
struct launch_output {
	struct source *src;
	bool has_begun; /* before that, as in a lead-in, launches are left out */
	int64_t end_ns; /* of the run, on CLOCK_MONOTONIC, once that is known */
	struct names names;
	size_t name_bytes;
	uint32_t thread, gpu; /* the last ones seen, and their texts */
	char thread_text[NUMBER_TEXT_SIZE], gpu_text[NUMBER_TEXT_SIZE];
	struct launch launch; /* kept here, since zeroing a new one costs more than filling it in */
	uint64_t left_out, uncalled;
	struct notes notes; /* that wait for a flush */
};

void launch_output_begin(struct launch_output *o);
/* A copy of a kernel's name, which lasts for the run. */
const char *launch_output_keep_name(struct launch_output *o, const char *name);
/* `call` is NULL if it is not known. */
void launch_output_put(struct launch_output *o, const struct traced_launch *traced,
		       const struct call_item *call, uint32_t process, uint32_t gpu);
/* Queues a note, which the user also sees. A loss of unknown size has a count of 0. */
void launch_output_note(struct launch_output *o, enum note_kind kind, uint64_t count,
			const char *fmt, ...) PRINTF_LIKE(4);
/* Writes the notes, unless the output is stalled. */
void launch_output_flush(struct launch_output *o, int64_t now_ns);
/* Leaves it ready for another run. */
void launch_output_clear(struct launch_output *o);
