#include "analyze/summary/rows.h"

#include <math.h>

#include "common/base/duration.h"
#include "common/value/unit.h"

/* A total gets a note if interpolating at its edges could have misplaced over 5% of it. */
#define BLUR_DIVISOR 20
/* A sensor mixes about one update of each neighbour into a visit, so a visit needs several. */
#define UPDATES_PER_VISIT 4
/* A device's streams are numbered together, so a search among them need go no further. */
#define TWIN_REACH 1024

static const char *rows_text(struct rows *rows, const char *text)
{
	return names_intern(&rows->texts, text ? text : "");
}

struct summary_row *rows_add(struct rows *rows, struct summary_row row)
{
	const char **texts[] = { &row.phase, &row.stream,     &row.unit,     &row.total_unit,
				 &row.note,  &row.scope_note, &row.state_of, &row.device };

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		*texts[i] = rows_text(rows, *texts[i]);

	struct summary_row *added = ARRAY_ADD(*rows);
	*added = row;
	return added;
}

/* Notes are joined with "; ". One that the row has already is not repeated. */
void rows_note(struct rows *rows, struct summary_row *row, const char *fmt, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(fmt);

	for (char *part = text, *end; *part; part = end + (*end ? 2 : 0)) {
		end = strstr(part, "; ") ?: strchr(part, '\0');

		AUTO_FREE char *had = xasprintf("; %s; ", row->note),
			       *wanted = xasprintf("; %.*s; ", (int)(end - part), part),
			       *all = xasprintf("%s%s%.*s", row->note, *row->note ? "; " : "",
						(int)(end - part), part);
		if (!strstr(had, wanted))
			row->note = rows_text(rows, all);
	}
}

void rows_clear(struct rows *rows)
{
	free(rows->items);
	names_clear(&rows->texts);
	*rows = (struct rows){ 0 };
}

struct row_builder {
	struct rows *rows;
	const struct figures *f;
	const struct scope *scope;
	double visit_p50_ns, visit_p95_ns;
};

static struct summary_row *add_row(const struct row_builder *b, enum row_sort sort,
				   const char *stream, const char *unit)
{
	const struct scope *scope = b->scope;
	const struct visit_lengths *visits = &scope->lengths;
	struct summary_row *row =
		rows_add(b->rows, (struct summary_row){ .sort = sort,
							.is_range = scope->is_range,
							.phase = scope->name,
							.stream = stream,
							.unit = unit });

	for (int i = 0; i < ROW_FIGURES; i++)
		row->figures[i] = NAN;
	row->figures[ROW_START] = seconds_from_ns(scope->start_ns);
	row->figures[ROW_COUNT] = (double)scope->visits;
	row->figures[ROW_DURATION] = seconds_from_ns(scope->duration_ns);
	if (visits->count) {
		row->figures[ROW_VISIT_MEAN] =
			visits->sum_ns / (double)visits->count / (double)NS_PER_S;
		row->figures[ROW_VISIT_P50] = b->visit_p50_ns / (double)NS_PER_S;
		row->figures[ROW_VISIT_P95] = b->visit_p95_ns / (double)NS_PER_S;
		row->figures[ROW_VISIT_MAX] = seconds_from_ns(visits->max_ns);
	}
	if (b->f->losses.of_labels && scope != b->f->scopes.items[0])
		rows_note(b->rows, row, "labels were lost");
	if (b->f->run->damaged)
		rows_note(b->rows, row, "the log is damaged");
	if (b->f->run->is_unfinished)
		rows_note(b->rows, row, "still being recorded");
	if (scope->unbalanced)
		rows_note(b->rows, row, "begins and ends do not pair up");
	row->scope_note = row->note;
	return row;
}

static void note_coverage(const struct row_builder *b, struct summary_row *row,
			  const struct stream *s, const struct tally *t)
{
	int64_t duration_ns = b->scope->duration_ns;
	int64_t uncovered_ns = duration_ns - t->covered_ns - t->gap_ns;

	if (t->gap_ns)
		rows_note(b->rows, row, "spread evenly over gaps");
	if (s->flags & STREAM_INSTANT)
		return;
	if (!t->covered_ns && !t->gap_ns && !t->readings)
		rows_note(b->rows, row, "no readings");
	/* Every stream starts and ends a little inside its run, which is no reason for doubt. */
	else if (uncovered_ns > duration_ns / 100 &&
		 (uncovered_ns > 2 * s->period_ns || uncovered_ns > duration_ns / 10))
		rows_note(b->rows, row, "gaps: readings cover %.0f%% of the time",
			  floor(100 * (double)(duration_ns - uncovered_ns) / (double)duration_ns));
}

/* A sensor with a buffer gives many readings each time that it is read. */
static int64_t reading_period_ns(const struct figures *f, uint32_t id)
{
	const struct stream *s = f->run->streams.items[id];
	const struct tally *all = f->scopes.items[0]->tallies.items[id];
	bool is_buffered = s->update_ns && all->covered_ns && all->readings &&
			   all->covered_ns / (int64_t)all->readings < 2 * s->update_ns;

	return is_buffered && s->period_ns >= 2 * s->update_ns ? s->update_ns : s->period_ns;
}

static void add_recorded_note(const struct row_builder *b, struct summary_row *row,
			      const char *name)
{
	const char *note = run_caveat(b->f->run, name);

	if (note)
		rows_note(b->rows, row, "%s", note);
}

static void note_doubts(const struct row_builder *b, struct summary_row *row, uint32_t id)
{
	const struct stream *s = b->f->run->streams.items[id];
	const struct scope_tally *t = (const struct scope_tally *)b->scope->tallies.items[id];
	int64_t visit_ns = b->scope->visits ? b->scope->duration_ns / (int64_t)b->scope->visits : 0;
	/* A counter that was read at the labels is exact, however slow the ticks. */
	bool is_blurred =
		t->blur_ns > (stream_is_cumulative(s) ? b->scope->duration_ns / BLUR_DIVISOR : 0);
	int64_t period_ns = max_ns(s->update_ns, is_blurred ? reading_period_ns(b->f, id) : 0);
	char time[NUMBER_TEXT_SIZE];

	if (scope_has_loss(b->f, b->scope, id))
		rows_note(b->rows, row, "%s",
			  s->flags & STREAM_INSTANT ? "counts were lost" : "readings were lost");
	if (t->tally.estimated)
		rows_note(b->rows, row, "multiplexed: a scaled estimate");
	note_coverage(b, row, s, &t->tally);
	if (visit_ns < period_ns)
		rows_note(b->rows, row, "shorter than the update period of %s",
			  duration_format(time, period_ns));
	else if (visit_ns / UPDATES_PER_VISIT < s->update_ns)
		rows_note(b->rows, row, "too short for the sensor's update period of %s",
			  duration_format(time, s->update_ns));
	else if (is_blurred && stream_is_cumulative(s) && !t->tally.gap_ns)
		rows_note(b->rows, row, "its edges are interpolated between readings");
	if (*s->caveat)
		rows_note(b->rows, row, "%s", s->caveat);
	add_recorded_note(b, row, s->name);
}

/* Half the mean of a GPU's power sensor, or twice it, is more than its lag or its steps explain. */
static void note_if_at_odds(const struct row_builder *b, struct summary_row *row, uint32_t id)
{
	const struct figures *f = b->f;
	const char *name = f->run->streams.items[id]->name, *dot = strrchr(name, '.');

	if (!dot || (strcmp(dot, ".power") != 0 && strcmp(dot, ".energy") != 0) ||
	    strcmp(row->unit, "W") != 0)
		return;

	AUTO_FREE char *twin_name =
		xasprintf("%.*s.%s", (int)(dot - name), name, dot[1] == 'p' ? "energy" : "power");
	const struct scope *all = f->scopes.items[0];
	for (uint32_t twin = id > TWIN_REACH ? id - TWIN_REACH : 0;
	     twin < all->tallies.count && twin < id + TWIN_REACH; twin++) {
		const struct tally *own = all->tallies.items[id], *other = all->tallies.items[twin];

		if (!own || !other || strcmp(f->run->streams.items[twin]->name, twin_name) != 0)
			continue;

		AUTO_FREE char *unit = stream_mean_unit(f->run->streams.items[twin]);
		double watts = scope_figure(f, all, id, FIGURE_MEAN),
		       twin_watts = scope_figure(f, all, twin, FIGURE_MEAN);
		bool cover_run = min_ns(own->covered_ns, other->covered_ns) >=
				 max_ns(all->duration_ns / 2, 2 * NS_PER_S);
		if (cover_run && !strcmp(unit, "W") &&
		    (watts > 2 * twin_watts || twin_watts > 2 * watts))
			rows_note(b->rows, row,
				  "disagrees with %s, whose mean over the run is %.4g W", twin_name,
				  twin_watts);
	}
}

static void add_number_row(const struct row_builder *b, uint32_t id)
{
	const struct stream *s = b->f->run->streams.items[id];
	const struct tally *t = b->scope->tallies.items[id];
	AUTO_FREE char *unit = stream_mean_unit(s), *total_unit = stream_total_unit(s);
	struct summary_row *row =
		add_row(b, stream_is_cumulative(s) ? ROW_OF_COUNTER : ROW_OF_GAUGE, s->name, unit);

	row->costs_its_total = stream_costs_its_total(s);
	row->total_unit = rows_text(b->rows, total_unit);
	row->figures[ROW_READINGS] = (double)t->readings;
	row->figures[ROW_MEAN] = scope_figure(b->f, b->scope, id, FIGURE_MEAN);
	row->figures[ROW_MIN] = scope_figure(b->f, b->scope, id, FIGURE_MIN);
	row->figures[ROW_MAX] = scope_figure(b->f, b->scope, id, FIGURE_MAX);
	row->figures[ROW_P50] = tally_percentile(t, 50);
	row->figures[ROW_P95] = tally_percentile(t, 95);
	row->figures[ROW_TOTAL] = scope_figure(b->f, b->scope, id, FIGURE_TOTAL);
	if (s->is_of_launches) {
		row->has_exact_total = true;
		row->figures[ROW_READINGS] = NAN;
		row->figures[ROW_TOTAL] = round(row->figures[ROW_TOTAL] * 1e9) / 1e9;
	}
	note_doubts(b, row, id);
	note_if_at_odds(b, row, id);
}

static void add_state_rows(const struct row_builder *b, uint32_t id)
{
	const struct stream *s = b->f->run->streams.items[id];
	const struct tally *t = b->scope->tallies.items[id];
	double lone_state = t->covered_ns ? NAN : scope_figure(b->f, b->scope, id, FIGURE_HOLD);

	for (size_t state = 0; state < t->detail->state_ns.count; state++) {
		int64_t time_ns = t->detail->state_ns.items[state];

		if (!time_ns && (double)state != lone_state)
			continue;

		AUTO_FREE char *name =
			xasprintf("%s=%s", s->name, run_state_name(b->f->run, id, state));
		struct summary_row *row = add_row(b, ROW_OF_STATE, name, "%");
		row->state_of = rows_text(b->rows, s->name);
		row->total_unit = rows_text(b->rows, "s");
		row->figures[ROW_READINGS] = (double)t->readings;
		row->figures[ROW_MEAN] =
			time_ns ? 100 * (double)time_ns / (double)t->covered_ns : 100;
		row->figures[ROW_TOTAL] = time_ns ? seconds_from_ns(time_ns) : NAN;
		note_doubts(b, row, id);
	}
}

static void add_result_rows(const struct row_builder *b)
{
	const struct log_run *run = b->f->run;

	for (size_t i = 0; i < run->attributes.count; i++) {
		const struct attribute *a = &run->attributes.items[i];

		if (a->kind != ATTRIBUTE_RESULT ||
		    selection_offer(b->f->options.streams, a->key, NULL) < 0)
			continue;

		struct summary_row *row = add_row(b, ROW_OF_RESULT, a->key, a->text);
		row->total_unit = row->unit;
		row->figures[ROW_READINGS] = 1;
		row->figures[ROW_MEAN] = row->figures[ROW_TOTAL] = number_to_double(a->value);
		add_recorded_note(b, row, a->key);
	}
}

/* It is as doubtful as the streams and results that it is made from. */
static void add_derived_row(const struct row_builder *b, const struct derived *d)
{
	struct summary_row *row =
		add_row(b, ROW_OF_DERIVED, d->expression.name, d->expression.unit);

	row->figures[ROW_MEAN] = scope_derived(b->scope, d);
	for (size_t i = 0; i < d->expression.terms.count; i++) {
		if (!d->bindings[i].stream)
			add_recorded_note(b, row, d->expression.terms.items[i].name);
		for (size_t k = 0; k < d->bindings[i].streams.count; k++)
			note_doubts(b, row, d->bindings[i].streams.items[k].id);
	}
}

static void add_scope_rows(const struct row_builder *b)
{
	const struct figures *f = b->f;
	const struct derivations *derivations = f->options.derivations;
	bool is_all = b->scope == f->scopes.items[0];
	size_t before = b->rows->count;

	for (uint32_t id = 0; id < f->selected.count; id++)
		if (f->selected.items[id])
			(f->run->streams.items[id]->kind == KIND_STATE ? add_state_rows
								       : add_number_row)(b, id);
	if (is_all)
		add_result_rows(b);
	for (size_t i = 0; i < derivations->count; i++)
		if (is_all || !derived_is_of_results(&derivations->items[i]))
			add_derived_row(b, &derivations->items[i]);
	if (b->rows->count == before)
		add_row(b, ROW_OF_NOTHING, NULL, NULL);
}

void rows_from_figures(struct rows *rows, const struct figures *f, struct selection *phases)
{
	for (size_t i = 0; i < f->scopes.count; i++) {
		const struct scope *scope = f->scopes.items[i];
		struct row_builder b = { rows, f, scope,
					 distribution_quantile(&scope->lengths.all, 0.5),
					 distribution_quantile(&scope->lengths.all, 0.95) };

		if (selection_offer(phases, b.scope->name, NULL) >= 0)
			add_scope_rows(&b);
	}
}
