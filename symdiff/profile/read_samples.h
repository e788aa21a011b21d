/* Adds the runs' samples up by stack. */
#pragma once

#include "common/base/bytes.h"
#include "symdiff/profile/frame_names.h"
#include "symdiff/profile/profile.h"

/* Set the first two members and zero the rest. */
struct sample_reader {
	struct profile *profile;
	const struct diff_settings *settings;

	struct frame_namer namer;
	ARRAY(uint32_t) stack;
	struct bytes key, folded;
	uint32_t tests_seen; /* a bit for each whose tag a sample has had */
	bool by_seen;
};

/* Takes every event. `operand` is as from input_index(). */
void sample_reader_take(struct sample_reader *g, const struct log_event *event, size_t operand);
/* Frees the reader, after the last event. */
void sample_reader_finish(struct sample_reader *g);
