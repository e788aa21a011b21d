/* A run's way into the log. While the output is stalled it leaves things out, and says so later. */
#ifndef RECORD_SESSION_JOURNAL_H
#define RECORD_SESSION_JOURNAL_H

#include "record/session/sink.h"
#include "record/source/source.h"

struct journal_output {
	struct log_writer *log;
	int64_t batch_ns;  /* how long an entry may wait for a flush */
	struct sink *sink; /* behind the log; NULL if the log's writes never stall */
	size_t most_waiting_bytes;
};

struct phase_start {
	int64_t time_ns;
	char *name;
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
	ARRAY(struct phase_start) phases; /* the recent ones, in time order */
};

/* Takes a zeroed journal, or one that has been used. */
void journal_begin(struct journal *j, const struct journal_output *output);
void journal_free(struct journal *j);

void journal_put_reading(struct journal *j, const struct reading *reading);
void journal_put_label(struct journal *j, const struct label *label);
void journal_put_sample(struct journal *j, const struct sample *sample);
const char *journal_phase_at(const struct journal *j, int64_t time_ns);

/* Starts or ends a stall, by how much waits to be written. */
void journal_check_room(struct journal *j, int64_t now_ns);
/* Ends a stall whatever waits, so that the last readings get in. */
void journal_resume(struct journal *j, int64_t now_ns);
/* A failure stays with the writer. */
void journal_flush(struct journal *j, int64_t watermark_ns);
bool journal_has_failed(const struct journal *j);

#endif
