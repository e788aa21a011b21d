/* A run's way into the log. While the output is stalled it leaves things out, and says so later. */
#pragma once

#include "common/log/writer.h"
#include "common/run/phase_history.h"
#include "record/source/core/writer_thread.h"

struct journal_output {
	struct log_writer *log;
	int64_t batch_ns;  /* how long an entry may wait for a flush */
	struct sink *sink; /* behind the log; NULL if the log's writes never stall */
	size_t most_waiting_bytes;
};

struct journal {
	struct journal_output output;
	bool is_stalled;
	unsigned quiet_flushes; /* since the last entry */
	struct {
		uint64_t readings, samples, labels;
		int64_t last_label_ns;
	} left_out; /* in this stall */
	uint64_t left_out_in_all;
	struct phase_history phases;
};

/* Takes a zeroed journal, or one that has been used. */
void journal_begin(struct journal *j, const struct journal_output *output);
void journal_free(struct journal *j);

void journal_put_reading(struct journal *j, const struct reading *reading);
void journal_put_label(struct journal *j, const struct label *label);
void journal_put_sample(struct journal *j, const struct sample *sample);

/* Starts or ends a stall, by how much waits to be written. */
void journal_check_room(struct journal *j, int64_t now_ns);
/* Ends a stall whatever waits, so that the last readings get in. */
void journal_resume(struct journal *j, int64_t now_ns);
/* A failure stays with the writer. */
void journal_flush(struct journal *j, int64_t watermark_ns);
bool journal_has_failed(const struct journal *j);
