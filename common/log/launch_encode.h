/* The writer's launches: it defines their strings and devices, and makes records of them. */
#pragma once

#include "common/log/frame_encode.h"
#include "common/log/launch_record.h"

#define LAUNCH_TEXT_CACHE 1024

struct launch_row {
	int64_t time_ns, call_ns, start_ns, duration_ns;
	uint32_t site, arrival;
};

/* All zeros is the start of a run. */
struct launch_encoder {
	struct names texts;	     /* text n is items[n - 1] */
	uint32_t *text_by_address;   /* a guess at a text's number, which saves hashing it */
	ARRAY(uint8_t) device_flags; /* by text, with a bit that says that it was defined */
	size_t devices;
	bool is_expected;

	/* What waits to be written. */
	ARRAY(struct launch_row) rows;
	struct names sites;
	ARRAY(uint32_t) successors; /* by site: the one that followed it last */
	bool unsorted;
};

void launch_encoder_expect(struct launch_encoder *e, struct frame_encoder *frames,
			   const struct launch_device *device);
/* `time_ns` is its place in the log's order. At most LAUNCH_RECORD_MAX_ROWS may wait. */
void launch_encoder_add(struct launch_encoder *e, struct frame_encoder *frames,
			const struct launch *launch, int64_t time_ns);
/* Adds a record of the launches that wait, if any do. */
void launch_encoder_flush(struct launch_encoder *e, struct frame_encoder *frames);
/* Leaves the start of a run. */
void launch_encoder_clear(struct launch_encoder *e);
