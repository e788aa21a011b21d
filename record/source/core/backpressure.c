#include "record/source/core/backpressure.h"

#include "common/base/clock.h"

#define MOST_QUIET_FLUSHES 3

void journal_begin(struct journal *j, const struct journal_output *output)
{
	journal_free(j);
	*j = (struct journal){ .output = *output };
}

void journal_free(struct journal *j)
{
	phase_history_clear(&j->phases);
}

void journal_put_reading(struct journal *j, const struct reading *reading)
{
	j->quiet_flushes = 0;
	if (j->is_stalled)
		j->left_out.readings++;
	else
		log_put_reading(j->output.log, reading);
}

void journal_put_sample(struct journal *j, const struct sample *sample)
{
	j->quiet_flushes = 0;
	if (j->is_stalled)
		j->left_out.samples++;
	else
		log_put_sample(j->output.log, sample);
}

/* Labels are few and give the rest its meaning, so they get as much room again. */
static bool has_room_for_labels(const struct journal *j)
{
	return !j->is_stalled || (!j->left_out.labels && sink_waiting_bytes(j->output.sink) / 2 <=
								 j->output.most_waiting_bytes);
}

void journal_put_label(struct journal *j, const struct label *label)
{
	j->quiet_flushes = 0;
	phase_history_add(&j->phases, label);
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

/* Not at the present time, where it would hide later labels that are still on their way. */
static void restore_phase(struct journal *j)
{
	int64_t time_ns = j->left_out.last_label_ns;

	log_put_label(j->output.log,
		      &(struct label){ .time_ns = time_ns,
				       .kind = LABEL_PHASE,
				       .name = phase_history_at(&j->phases, time_ns) });
}

static void note_left_out(struct journal *j, int64_t now_ns, enum note_kind kind, uint64_t count,
			  const char *text)
{
	if (count)
		log_put_note(j->output.log, &(struct note){ now_ns, kind, count, text });
	j->left_out_in_all += count;
}

void journal_resume(struct journal *j, int64_t now_ns)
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

void journal_check_room(struct journal *j, int64_t now_ns)
{
	size_t waiting = j->output.sink ? sink_waiting_bytes(j->output.sink) : 0;

	if (waiting > j->output.most_waiting_bytes)
		j->is_stalled = true;
	else if (waiting <= j->output.most_waiting_bytes / 2)
		journal_resume(j, now_ns);
}

void journal_flush(struct journal *j, int64_t watermark_ns)
{
	struct error kept_by_writer;

	phase_history_forget_before(&j->phases, watermark_ns);
	if (j->is_stalled)
		return;
	/* Between readings that are minutes apart, watermarks alone would be most of the log. */
	if (j->quiet_flushes++ < MOST_QUIET_FLUSHES)
		log_set_watermark(j->output.log, watermark_ns);
	log_flush(j->output.log, &kept_by_writer);
}

bool journal_has_failed(const struct journal *j)
{
	struct error cause;

	return (j->output.sink && sink_failure(j->output.sink)) ||
	       log_writer_check(j->output.log, &cause) < 0;
}
