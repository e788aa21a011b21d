/* #MP: lines. They come in any order, so they wait in spools until the origin and periods are
 * known. */
#include "common/base/clock.h"
#include "common/base/names.h"
#include "common/base/spool.h"
#include "record/import/import.h"
#include "record/import/period.h"
#include "record/mp/line.h"

#define BATCH_READINGS 2048
#define MOST_WARNINGS_SHOWN 10

struct mp_reading {
	int64_t wall_ns;
	struct number value;
	uint32_t stream;
};

struct mp_import {
	struct import *im;
	struct names names;
	ARRAY(struct period) periods;
	struct spool texts, readings;
	ARRAY(struct mp_reading) batch;
	ARRAY(int64_t) batch_starts_ns; /* the earliest stamp of each */
	struct bytes entry;
	int64_t first_ns, latest_ns;
	uint64_t warnings;
};

static int push_batch(struct mp_import *m, struct error *err)
{
	int64_t start_ns = INT64_MAX;
	size_t count = m->batch.count;

	if (!count)
		return 0;
	for (size_t i = 0; i < count; i++)
		start_ns = min_ns(start_ns, m->batch.items[i].wall_ns);
	*ARRAY_ADD(m->batch_starts_ns) = start_ns;
	m->batch.count = 0;
	return spool_push(&m->readings, m->batch.items, count * sizeof(*m->batch.items), err);
}

static int keep_reading(struct mp_import *m, const struct mp_record *r, struct error *err)
{
	size_t stream = names_add(&m->names, r->text);

	if (stream >= LOG_MAX_STREAMS)
		return import_fail(m->im, 0, err, "over the limit of %d streams", LOG_MAX_STREAMS);
	if (stream == m->periods.count)
		*ARRAY_ADD(m->periods) = (struct period){ 0 };
	period_add(&m->periods.items[stream], r->wall_ns);
	*ARRAY_ADD(m->batch) = (struct mp_reading){ r->wall_ns, r->value, (uint32_t)stream };
	return m->batch.count == BATCH_READINGS ? push_batch(m, err) : 0;
}

static int keep_record(struct mp_import *m, const struct mp_record *r, const struct line *line,
		       struct error *err)
{
	if (r->kind == MP_MALFORMED) {
		import_skip(m->im, line->number, "it is not a whole " MP_MARK " record");
		return 0;
	}
	if (r->kind != MP_WARNING) {
		m->first_ns = min_ns(m->first_ns, r->wall_ns);
		m->latest_ns = r->wall_ns;
	} else if (m->warnings++ < MOST_WARNINGS_SHOWN) {
		import_warn(m->im, line->number, "the program reported: %.200s", r->text);
	}
	if (r->kind == MP_READING)
		return keep_reading(m, r, err);
	m->entry.size = 0;
	bytes_add_uint(&m->entry, r->kind);
	bytes_add_int(&m->entry, m->latest_ns);
	bytes_add_text(&m->entry, r->text);
	return spool_push(&m->texts, m->entry.data, m->entry.size, err);
}

static int gather(struct mp_import *m, struct error *err)
{
	struct mp_record record;
	struct line line;
	int got;

	while ((got = import_next_own_line(m->im, &line, err)) > 0) {
		for (char *at = mp_find(line.text); at;) {
			at = mp_parse(at, &record);
			if (!line.ended && record.kind == MP_READING)
				import_warn(
					m->im, line.number,
					"the last line has no newline, so its value may be cut short");
			if (keep_record(m, &record, &line, err) < 0)
				return -1;
		}
	}
	return got < 0 ? -1 : push_batch(m, err);
}

static int write_texts(struct mp_import *m, struct error *err)
{
	int got;

	while ((got = spool_pop(&m->texts, &m->entry, err)) > 0) {
		struct cursor c = cursor_over(m->entry.data, m->entry.size);
		bool is_label = cursor_uint(&c) == MP_LABEL;
		int64_t time_ns = max_ns(cursor_int(&c) - m->first_ns, 0);
		const char *text = cursor_text(&c);

		if (is_label)
			log_put_label(m->im->log,
				      &(struct label){ time_ns, LABEL_PHASE, text, NULL });
		else
			log_put_note(m->im->log, &(struct note){ time_ns, NOTE_WARNING, 1, text });
	}
	return got;
}

static int write_readings(struct mp_import *m, struct error *err)
{
	int64_t *starts_ns = m->batch_starts_ns.items;

	/* Nothing earlier than the earliest stamp of all the batches to come can follow. */
	for (size_t i = m->batch_starts_ns.count; i > 1; i--)
		starts_ns[i - 2] = min_ns(starts_ns[i - 2], starts_ns[i - 1]);
	for (size_t i = 0; i < m->batch_starts_ns.count; i++) {
		struct mp_reading r;

		if (spool_pop(&m->readings, &m->entry, err) < 0)
			return -1;
		log_set_watermark(m->im->log, starts_ns[i] - m->first_ns);
		for (size_t at = 0; at < m->entry.size; at += sizeof(r)) {
			memcpy(&r, m->entry.data + at, sizeof(r));
			log_put_value(m->im->log, r.stream, r.wall_ns - m->first_ns, r.value);
		}
	}
	return 0;
}

static int write_run(struct mp_import *m, struct error *err)
{
	import_begin_run(m->im, m->first_ns, 0);
	for (size_t i = 0; i < m->names.count; i++) {
		struct stream stream = mp_stream(m->names.items[i].text);

		stream.period_ns = period_ns(&m->periods.items[i]);
		log_add_stream(m->im->log, &stream);
	}
	if (write_texts(m, err) < 0 || write_readings(m, err) < 0)
		return -1;
	return import_end_run(m->im, 0, err);
}

static int read_mp(struct import *im, struct error *err)
{
	struct mp_import m = { .im = im, .first_ns = INT64_MAX };
	int rc = gather(&m, err);

	if (!rc && m.first_ns != INT64_MAX)
		rc = write_run(&m, err);
	names_clear(&m.names);
	spool_clear(&m.texts);
	spool_clear(&m.readings);
	free(m.periods.items);
	free(m.batch.items);
	free(m.batch_starts_ns.items);
	free(m.entry.data);
	return rc;
}

static bool has_mark(const char *line)
{
	return mp_find(line) != NULL;
}

const struct import_format mp_format = {
	.name = "mp",
	.about = MP_MARK " lines",
	.owns_line = has_mark,
	.read = read_mp,
};
