#include "record/source/core/backpressure.h"

#include "common/base/clock.h"

#define MAX_QUIET_FLUSHES 3

void backpressure_begin(struct backpressure *j, const struct backpressure_output *output)
{
	backpressure_free(j);
	*j = (struct backpressure){ .output = *output };
}

void backpressure_free(struct backpressure *j)
{
	phase_history_clear(&j->phases);
	carry_clear(&j->carry);
}

void backpressure_put_reading(struct backpressure *j, const struct stream *stream,
			      const struct reading *reading)
{
	j->quiet_flushes = 0;
	if (j->is_stalled) {
		j->left_out.readings++;
		return;
	}
	log_put_reading(j->output.log, reading);
	if (j->output.is_rotated)
		carry_take_reading(&j->carry, stream, reading);
}

void backpressure_put_sample(struct backpressure *j, const struct sample *sample)
{
	j->quiet_flushes = 0;
	if (j->is_stalled)
		j->left_out.samples++;
	else
		log_put_sample(j->output.log, sample);
}

/* Labels are few and give the readings their meaning, so they may use twice the buffer. */
static bool has_room_for_labels(const struct backpressure *j)
{
	return !j->is_stalled ||
	       (!j->left_out.labels && writer_thread_waiting_bytes(j->output.writer_thread) / 2 <=
					       j->output.most_waiting_bytes);
}

void backpressure_put_label(struct backpressure *j, const struct label *label)
{
	j->quiet_flushes = 0;
	phase_history_add(&j->phases, label);
	if (j->output.is_rotated)
		carry_take_label(&j->carry, label);
	if (has_room_for_labels(j)) {
		log_put_label(j->output.log, label);
		return;
	}
	if (!j->left_out.labels++)
		log_put_label(j->output.log, &(struct label){ .time_ns = label->time_ns,
							      .kind = LABEL_LOST,
							      .name = PHASE_UNKNOWN });
	j->left_out.last_label_ns = max_ns(j->left_out.last_label_ns, label->time_ns);
}

/* Restores the phase at the last lost label's time. At the present time it would hide labels that
 * are still on their way. */
static void restore_phase(struct backpressure *j)
{
	int64_t time_ns = j->left_out.last_label_ns;

	log_put_label(j->output.log,
		      &(struct label){ .time_ns = time_ns,
				       .kind = LABEL_PHASE,
				       .name = phase_history_at(&j->phases, time_ns) });
}

static void note_left_out(struct backpressure *j, int64_t now_ns, enum note_kind kind,
			  uint64_t count, const char *text)
{
	if (count)
		log_put_note(j->output.log, &(struct note){ now_ns, kind, count, text });
	j->left_out_in_all += count;
}

void backpressure_resume(struct backpressure *j, int64_t now_ns)
{
	if (!j->is_stalled)
		return;
	j->is_stalled = false;
	if (j->left_out.readings)
		log_mark_loss(j->output.log);
	note_left_out(j, now_ns, NOTE_DROPPED, j->left_out.readings,
		      "readings were left out while the log's reader was stalled");
	note_left_out(j, now_ns, NOTE_LOST_SAMPLES, j->left_out.samples,
		      "samples were left out while the log's reader was stalled");
	note_left_out(j, now_ns, NOTE_WARNING, j->left_out.labels,
		      "labels were left out while the log's reader was stalled");
	if (j->left_out.labels)
		restore_phase(j);
	memset(&j->left_out, 0, sizeof(j->left_out));
}

void backpressure_check_room(struct backpressure *j, int64_t now_ns)
{
	size_t waiting =
		j->output.writer_thread ? writer_thread_waiting_bytes(j->output.writer_thread) : 0;

	if (waiting > j->output.most_waiting_bytes)
		j->is_stalled = true;
	else if (waiting <= j->output.most_waiting_bytes / 2)
		backpressure_resume(j, now_ns);
}

void backpressure_cut(struct backpressure *j, const struct clock_pair *now, int64_t watermark_ns)
{
	struct log_writer *log = j->output.log;
	int64_t start_ns = carry_start_ns(&j->carry, watermark_ns);
	int64_t overlap_ns = now->time_ns - start_ns;
	const char *phase = phase_history_at(&j->phases, INT64_MAX);
	struct error kept_by_writer;

	if (log_end_run(log, now->time_ns, &kept_by_writer) < 0)
		return;
	writer_thread_cut(j->output.writer_thread);
	log_resume_run(log, &(struct clock_pair){ start_ns, now->wall_ns - overlap_ns,
						  now->monotonic_ns - overlap_ns });
	if (strcmp(phase, PHASE_START) != 0)
		log_put_label(
			log,
			&(struct label){ .time_ns = start_ns, .kind = LABEL_PHASE, .name = phase });
	carry_put(&j->carry, log, start_ns);
	backpressure_flush(j, watermark_ns);
}

void backpressure_flush(struct backpressure *j, int64_t watermark_ns)
{
	struct error kept_by_writer;

	phase_history_forget_before(&j->phases, watermark_ns);
	if (j->is_stalled)
		return;
	/* Between readings that are minutes apart, watermarks alone would be most of the log. */
	if (j->quiet_flushes++ < MAX_QUIET_FLUSHES)
		log_set_watermark(j->output.log, watermark_ns);
	log_flush(j->output.log, &kept_by_writer);
}

bool backpressure_has_failed(const struct backpressure *j)
{
	struct error cause;

	return (j->output.writer_thread &&
		writer_thread_check(j->output.writer_thread, &cause) < 0) ||
	       log_writer_check(j->output.log, &cause) < 0;
}
