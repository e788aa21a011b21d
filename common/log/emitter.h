/* Gathers a run's records into frames, and repeats its definitions so that they outlive damage. */
#pragma once

#include "common/log/frame.h"
#include "common/log/record.h"

/* Set the first two members and zero the rest. */
struct emitter {
	log_write_fn *write;
	void *context;
	struct error failure; /* the first; nothing is written after it */

	struct frame_packer packer;
	struct bytes definitions, payload;
	struct {
		uint32_t id, data_frames;
		uint64_t definitions, definitions_sent, labels;
		size_t definition_bytes_sent, bytes_since_repeat;
		bool started;
	} run;
	size_t block_bytes, block_numbers; /* in the payload */
};

void emitter_begin_run(struct emitter *e);
void emitter_add_definition(struct emitter *e, enum record_type type, const struct bytes *body);
/* `count` is how many labels or numbers the record holds, if it is a list of labels or a block. */
void emitter_add_data(struct emitter *e, enum record_type type, const struct bytes *body,
		      size_t count);
bool emitter_repeat_is_due(const struct emitter *e);
void emitter_repeat_definitions(struct emitter *e);
/* Writes the definitions that are new, then the data. */
void emitter_flush(struct emitter *e, bool ends_run);
void emitter_free(struct emitter *e);
