/* Gathers a run's records into frames, and repeats its definitions so that they outlive damage. */
#pragma once

#include "common/log/frame.h"
#include "common/log/record.h"

/* Set the first two members and zero the rest. */
struct frame_encoder {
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
	bool has_few_launches;		   /* whose short columns each need a code of their own */
};

void frame_encoder_begin_run(struct frame_encoder *e);
/* Begins a run with these clocks and the last run's definitions, but for its results. */
void frame_encoder_resume_run(struct frame_encoder *e, const struct bytes *clocks);
void frame_encoder_add_definition(struct frame_encoder *e, enum record_type type,
				  const struct bytes *body);
/* `count` is how many labels, numbers or launches the record holds, if it holds those. */
void frame_encoder_add_data(struct frame_encoder *e, enum record_type type,
			    const struct bytes *body, size_t count);
bool frame_encoder_repeat_is_due(const struct frame_encoder *e);
void frame_encoder_repeat_definitions(struct frame_encoder *e);
/* Writes the definitions that are new, then the data. */
void frame_encoder_flush(struct frame_encoder *e, bool ends_run);
void frame_encoder_free(struct frame_encoder *e);
