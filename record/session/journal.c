#include "record/session/journal.h"

#define MOST_PHASES_KEPT 65536
#define MOST_QUIET_FLUSHES 3

static void forget_phases(struct journal *j, size_t count)
{
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		free(j->phases.items[i].name);
	j->phases.count -= count;
	memmove(j->phases.items, j->phases.items + count,
		j->phases.count * sizeof(*j->phases.items));
}

static size_t phases_until(const struct journal *j, int64_t time_ns)
{
	size_t low = 0, high = j->phases.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (j->phases.items[middle].time_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void remember_phase(struct journal *j, int64_t time_ns, const char *name)
{
	if (j->phases.count == MOST_PHASES_KEPT)
		forget_phases(j, MOST_PHASES_KEPT / 2);

	size_t place = phases_until(j, time_ns);
	struct phase_start *last = ARRAY_ADD(j->phases), *start = &j->phases.items[place];
	memmove(start + 1, start, (size_t)(last - start) * sizeof(*start));
	*start = (struct phase_start){ time_ns, xstrdup(name) };
}

const char *journal_phase_at(const struct journal *j, int64_t time_ns)
{
	size_t count = phases_until(j, time_ns);

	return count ? j->phases.items[count - 1].name : PHASE_START;
}

void journal_begin(struct journal *j, const struct journal_output *output)
{
	journal_free(j);
	*j = (struct journal){ .output = *output };
}

void journal_free(struct journal *j)
{
	forget_phases(j, j->phases.count);
	free(j->phases.items);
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
	if (label->kind == LABEL_PHASE || label->kind == LABEL_LOST)
		remember_phase(j, label->time_ns,
			       label->kind == LABEL_LOST ? PHASE_UNKNOWN : label->name);
	if (has_room_for_labels(j)) {
		log_put_label(j->output.log, label);
		return;
	}
	if (!j->left_out.labels++)
		log_put_label(j->output.log,
			      &(struct label){ label->time_ns, LABEL_LOST, PHASE_UNKNOWN, NULL });
	j->left_out.last_label_ns = max_ns(j->left_out.last_label_ns, label->time_ns);
}

/* Not at the present time, where it would hide later labels that are still on their way. */
static void restore_phase(struct journal *j)
{
	int64_t time_ns = j->left_out.last_label_ns;

	log_put_label(j->output.log,
		      &(struct label){ time_ns, LABEL_PHASE, journal_phase_at(j, time_ns), NULL });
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
	size_t past = phases_until(j, watermark_ns);
	struct error kept_by_writer;

	forget_phases(j, past ? past - 1 : 0);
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
