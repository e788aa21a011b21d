/*
 * Writes a log. Between log_begin_run() and log_end_run(), things may come in any order, as long as
 * none is earlier than the watermark. The writer copies what it is given, and is for one thread.
 *
 * The first failure sticks: later calls do nothing, and every call that takes `err` reports it.
 */
#pragma once

#include "common/log/frame.h"
#include "common/log/readings.h"

struct log_writer;

struct log_writer *log_writer_new(log_write_fn *write, void *context);
/* Writes to fd, which stays the caller's. `name` is for errors, and must outlive the writer. */
struct log_writer *log_writer_to_fd(int fd, const char *name);
/* For many tiny runs, whose deflating would take longer than all else and save little. */
void log_writer_keep_plain(struct log_writer *w, size_t most_bytes);
/* For a log that is read at once and not kept: noisy readings are left uncompressed. */
void log_writer_prefer_speed(struct log_writer *w);
/* Writes nothing: a run that was not ended reads as cut short. Accepts NULL. */
void log_writer_free(struct log_writer *w);

/* The clocks are those at the run's time zero; 0 for one that is unknown. */
void log_begin_run(struct log_writer *w, int64_t wall_ns, int64_t monotonic_ns);
/* The run lasts until end_ns, or until its last stamp if that is later. Flushes. */
int log_end_run(struct log_writer *w, int64_t end_ns, struct error *err);
/*
 * After log_end_run(): begins a run with the same streams, mappings, tags and provenance. It starts
 * at start->time_ns, and times go on being given as they were for the first run. Readings must be
 * put one at a time.
 */
void log_resume_run(struct log_writer *w, const struct clock_pair *start);

void log_set_attribute(struct log_writer *w, const struct attribute *attribute);
void log_set_tag(struct log_writer *w, const char *key, const char *value);
void log_set_info(struct log_writer *w, const char *key, const char *fmt, ...) PRINTF_LIKE(3);
void log_set_result(struct log_writer *w, const char *name, const char *unit, struct number value);
/* Says that phase labels will come, so that a live reader can name the time before the first. */
void log_expect_phases(struct log_writer *w);
/* These return the number by which readings, or stack frames, refer to what was added. */
uint32_t log_add_stream(struct log_writer *w, const struct stream *stream);
uint32_t log_add_mapping(struct log_writer *w, const struct mapping *mapping);

void log_put_reading(struct log_writer *w, const struct reading *reading);
/* As log_put_reading() for each, and much quicker. For a table, give each column's block of the
 * same rows in turn, so that the log stores their stamps once. */
void log_put_readings(struct log_writer *w, const struct readings *b);
void log_put_label(struct log_writer *w, const struct label *label);
void log_put_note(struct log_writer *w, const struct note *note);
void log_put_clocks(struct log_writer *w, const struct clock_pair *pair);
void log_put_sample(struct log_writer *w, const struct sample *sample);
/*
 * Neither its call nor its start may be earlier than the watermark. One that is keeps its times,
 * but is counted as late, and its phase may be unknown. A launch does not make the run last until
 * it ends: tell log_end_run() that. Count those that are lost or left out in a NOTE_LOST_LAUNCHES.
 */
void log_put_launch(struct log_writer *w, const struct launch *launch);
/* A launch does this for its own device. Said early, it lets a live reader make the device's
 * streams in time. With no name, it tells a run that had no launches from one that kept none. */
void log_expect_launches(struct log_writer *w, const struct launch_device *device);
/* Readings were left out here: marks the next one of every stream as after_loss. */
void log_mark_loss(struct log_writer *w);

/*
 * Promises that nothing earlier than time_ns follows, and is sent with the next flush. Readers hold
 * later entries back, on disk if need be. An entry that breaks the promise gets this time, and the
 * run gets a note.
 */
void log_set_watermark(struct log_writer *w, int64_t time_ns);
/* Writes all that waits. The writer does that itself whenever it has enough for a good frame. */
int log_flush(struct log_writer *w, struct error *err);
/* Reports a failure so far, without writing. */
int log_writer_check(const struct log_writer *w, struct error *err);

static inline void log_put_value(struct log_writer *w, uint32_t stream, int64_t time_ns,
				 struct number value)
{
	log_put_reading(w,
			&(struct reading){ .time_ns = time_ns, .stream = stream, .value = value });
}

static inline void log_put_missing(struct log_writer *w, uint32_t stream, int64_t time_ns,
				   enum missing reason)
{
	log_put_reading(
		w, &(struct reading){ .time_ns = time_ns, .stream = stream, .missing = reason });
}
