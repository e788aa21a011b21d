#include "record/import/table/mixing.h"

#include <inttypes.h>

#include "record/import/table/keys.h"

#define MIN_REPEATS 4

static int fail_for_lost_turn(const struct plan *p, const struct csv_reader *reader,
			      struct error *err)
{
	return import_fail(
		reader->im, reader->line, err,
		"its rows do not always come %zu at a time, and no column says which GPU went or "
		"came; import the lines before and after that by themselves, and record the GPUs' index next time",
		p->turns);
}

int mixing_take_turn(struct mixing *m, const struct plan *p, const struct csv_reader *reader,
		     int64_t stamp_ns, size_t *turn, struct error *err)
{
	struct row_mark mark = { stamp_ns, reader->row.lead };

	*turn = p->turns ? turns_take(&m->turns, p->turns, &p->polls, mark) : 0;
	return m->turns.is_lost ? fail_for_lost_turn(p, reader, err) : 0;
}

static int check_first_rows(const struct mixing *m, const struct plan *p,
			    const struct csv_reader *reader, const struct dialect *dialect,
			    struct error *err)
{
	if (!dialect->of_gpus || p->turns || p->rows_seen >= m->rows || m->has_several ||
	    reader->im->options->device_count || !keys_may_lack_gpus(p, dialect))
		return 0;

	size_t size = polls_find(m->marks, m->rows, p->stamps.column != NAMES_NONE).size;
	return size ? keys_fail_for_polls(reader, size, err) : 0;
}

/* Fails if a column that says whose row it is goes back to the one before, as A, B, A. */
static int check_cell(struct mixing *m, const struct column_plan *c,
		      const struct csv_reader *reader, struct column_stream *slot, const char *text,
		      bool stamp_repeats, struct error *err)
{
	uint64_t hash = hash_bytes(text, strlen(text));

	if (hash == slot->text_hash || cell_read(text, '.').type == CELL_MISSING)
		return 0;
	if (c->may_be_key && hash == slot->hash_before)
		return import_fail(
			reader->im, reader->line, err,
			"its rows take turns in '%s'; give gpuimport --devices '%s' to keep "
			"them apart, or --devices 1 if they are all of one source",
			c->heading.name, c->heading.name);
	if (stamp_repeats && slot->text_hash && !m->has_warned) {
		import_warn(
			reader->im, reader->line,
			"rows with one stamp differ in '%s'; if it tells sources apart, their values "
			"are mixed, so give gpuimport --devices '%s'",
			c->heading.name, c->heading.name);
		m->has_warned = true;
	}
	slot->hash_before = slot->text_hash;
	slot->text_hash = hash;
	return 0;
}

/* A GPU that goes or comes moves the indices of those after it, but not their UUIDs. */
bool mixing_is_renumbered(struct mixing *m, const struct plan *p, const struct csv_reader *reader,
			  const struct table_series *series, int64_t stamp_ns)
{
	/* UUIDs that keep changing are those of several hosts, which check_cell() deals with. */
	if (!series->has_stamp || m->rows < m->settling_until)
		return false;
	for (size_t i = 0; i < p->columns.count; i++) {
		const struct column_plan *c = &p->columns.items[i];
		const char *text = reader->row.cells.items[i];
		uint64_t before = series->slots[i].text_hash;

		if (c->rule->flags != (RULE_DEVICE | RULE_TEXT) || !before ||
		    stamp_ns < series->stamp_ns || before == hash_bytes(text, strlen(text)) ||
		    cell_read(text, '.').type == CELL_MISSING)
			continue;
		import_warn(reader->im, reader->line,
			    "%s%s changes, so this is another GPU and a new run starts",
			    series->prefix, c->heading.name);
		m->settling_until = m->rows + POLL_MAX_ROWS;
		return true;
	}
	return false;
}

int mixing_check_row(struct mixing *m, const struct plan *p, const struct csv_reader *reader,
		     const struct dialect *dialect, struct table_series *series, int64_t stamp_ns,
		     struct error *err)
{
	bool stamp_repeats = series->has_stamp && series->stamp_ns == stamp_ns;
	bool starts_run = !series->has_stamp || stamp_ns < series->stamp_ns;

	for (size_t i = 0; i < p->columns.count; i++) {
		const struct column_plan *c = &p->columns.items[i];
		struct column_stream *slot = &series->slots[i];

		if (starts_run)
			slot->text_hash = slot->hash_before = 0;
		if (c->has_stream && i != p->value &&
		    (c->may_be_key || (c->is_text && c->rule->kind != KIND_STATE)) &&
		    check_cell(m, c, reader, slot, reader->row.cells.items[i], stamp_repeats, err) <
			    0)
			return -1;
	}
	if (m->turns.is_first)
		m->stamp_before_poll_ns = m->stamp_ns;
	m->stamp_ns = stamp_ns;
	m->repeats += stamp_repeats;
	m->has_several |= series->index > 0;
	if (m->rows < POLL_MAX_ROWS)
		m->marks[m->rows] = (struct row_mark){ stamp_ns, reader->row.lead };
	return ++m->rows == POLL_MAX_ROWS ? check_first_rows(m, p, reader, dialect, err) : 0;
}

/* A last poll may be short because the file was cut, or because any one of the GPUs went. */
static void drop_short_turn(const struct mixing *m, const struct plan *p,
			    const struct csv_reader *reader, struct row_writer *writer)
{
	uint64_t rows = m->turns.places % p->turns;

	if (!rows || rows + reader->row.lead.lost_devices == p->turns)
		return;
	import_warn(reader->im, reader->line,
		    "the last %" PRIu64 " of its rows are not a whole turn of %zu, so %s", rows,
		    p->turns,
		    m->turns.places > rows && row_writer_cut_back(writer, m->stamp_before_poll_ns)
			    ? "nothing says whose they are, and they are left out"
			    : "they may have been given to the wrong GPUs");
}

int mixing_finish(struct mixing *m, const struct plan *p, const struct csv_reader *reader,
		  const struct dialect *dialect, struct row_writer *writer, uint64_t quick_rows,
		  struct error *err)
{
	if (p->turns && !turns_end_well(&m->turns, p->turns))
		return fail_for_lost_turn(p, reader, err);
	if (p->turns)
		drop_short_turn(m, p, reader, writer);
	if (m->rows < POLL_MAX_ROWS && check_first_rows(m, p, reader, dialect, err) < 0)
		return -1;
	if (m->repeats >= MIN_REPEATS && 3 * m->repeats >= m->rows + quick_rows && !m->has_warned)
		import_warn(
			reader->im, 0,
			"%" PRIu64 " of %" PRIu64
			" rows have the stamp of the row before, and so weigh "
			"little or nothing in a mean; if they are of several devices give gpuimport --devices, "
			"and if the stamps are too coarse, --time none and --interval",
			m->repeats, m->rows + quick_rows);
	return 0;
}
