/*
 * Everything that a run records passes through here. While the output is stalled, entries are
 * dropped and counted, and the log says so later.
 */
#pragma once

#include "common/log/writer.h"
#include "common/run/phase_history.h"
#include "record/source/core/carry.h"
#include "record/source/core/writer_thread.h"

struct backpressure_output {
	struct log_writer *log;
	int64_t batch_ns; /* how long an entry may wait for a flush */
	struct writer_thread
		*writer_thread; /* behind the log; NULL if the log's writes never stall */
	size_t most_waiting_bytes;
	bool is_rotated;
};

struct backpressure {
	struct backpressure_output output;
	bool is_stalled;
	unsigned quiet_flushes; /* since the last entry */
	struct {
		uint64_t readings, samples, labels;
		int64_t last_label_ns;
	} left_out; /* in this stall */
	uint64_t left_out_in_all;
	struct phase_history phases;
	struct carry carry; /* only if the output is rotated */
};

/* Takes a zeroed struct, or one that has been used. */
void backpressure_begin(struct backpressure *j, const struct backpressure_output *output);
void backpressure_free(struct backpressure *j);

void backpressure_put_reading(struct backpressure *j, const struct stream *stream,
			      const struct reading *reading);
void backpressure_put_label(struct backpressure *j, const struct label *label);
void backpressure_put_sample(struct backpressure *j, const struct sample *sample);

/* Starts or ends a stall, by how much waits to be written. */
void backpressure_check_room(struct backpressure *j, int64_t now_ns);
/* Ends a stall whatever waits, so that the last readings get in. */
void backpressure_resume(struct backpressure *j, int64_t now_ns);
/* Ends the log at the time of `now`, and goes on in the writer thread's next file. */
void backpressure_cut(struct backpressure *j, const struct clock_pair *now, int64_t watermark_ns);
/* A failure stays with the writer. */
void backpressure_flush(struct backpressure *j, int64_t watermark_ns);
bool backpressure_has_failed(const struct backpressure *j);
