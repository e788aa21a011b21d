#include "analyze/compare/dataset.h"

#include <math.h>

#include "common/stats/quantile.h"

#define MAX_REPEAT_RATIO 2

uint32_t dataset_metric(struct dataset *d, const struct metric *m)
{
	const char *key[] = { names_intern(&d->texts, m->name), names_intern(&d->texts, m->unit),
			      stat_name(m->stat) };
	size_t index = names_add_bytes(&d->metric_keys, key, sizeof(key));

	if (index == d->metrics.count) {
		struct metric *added = ARRAY_ADD(d->metrics);

		*added = *m;
		added->name = key[0];
		added->unit = key[1];
		added->alias = names_intern(&d->texts, m->alias);
	}
	return (uint32_t)index;
}

static int compare_series(const struct dataset *d, const struct value *a, const struct value *b)
{
	const struct run_identity *x = &d->set.runs.items[a->run], *y = &d->set.runs.items[b->run];

	return COMPARE(x->workload, y->workload) ?: COMPARE(a->phase, b->phase) ?: COMPARE(a->metric, b->metric) ?: COMPARE(x->variant, y->variant);
}

static size_t trial_of(const struct dataset *d, const struct value *v)
{
	return d->set.runs.items[v->run].trial;
}

static int by_series_and_trial(const void *a, const void *b, void *dataset)
{
	int order = compare_series(dataset, a, b);
	size_t x = trial_of(dataset, a), y = trial_of(dataset, b);

	return order ? order : COMPARE(x, y);
}

static void note_losses(const struct dataset *d, const struct variant_series *s,
			struct remarks *notes)
{
	AUTO_FREE char *label = dataset_series_label(d, s);
	char text[LOSS_TEXT_SIZE];

	remarks_add(notes, label, "%s in %s, so these figures are in doubt",
		    loss_describe(text, s->losses), d->set.variants.items[s->variant].text);
}

/* Repeats within a round are not independent, so they count once, as their median. */
static void add_series(struct dataset *d, const struct value *values, size_t count,
		       struct remarks *notes)
{
	const struct run_identity *run = &d->set.runs.items[values->run];
	struct variant_series s = { .workload = run->workload,
				    .phase = values->phase,
				    .metric = values->metric,
				    .variant = run->variant,
				    .run_count = count,
				    .values = xcalloc(count, sizeof(*s.values)),
				    .runs = xcalloc(count, sizeof(const struct run_identity *)) };

	for (size_t first = 0, end = 0; first < count; first = end) {
		double least = INFINITY, most = -INFINITY;

		for (; end < count && trial_of(d, &values[end]) == trial_of(d, &values[first]);
		     end++) {
			s.values[end] = values[end].value;
			least = fmin(least, values[end].value);
			most = fmax(most, values[end].value);
			s.losses |= values[end].losses;
			s.role = values[end].role > s.role ? values[end].role : s.role;
		}
		s.unlike_trials += least > 0 && most > MAX_REPEAT_RATIO * least;
		s.runs[s.count] = &d->set.runs.items[values[first].run];
		s.values[s.count++] = end - first > 1 ? median_of(s.values + first, end - first)
						      : s.values[first];
	}
	if (s.count < count)
		remarks_add(notes, d->set.variants.items[s.variant].text,
			    "runs that share a round count once, as their median");
	if (s.losses)
		note_losses(d, &s, notes);
	*ARRAY_ADD(d->series) = s;
}

static void tally_endings(struct dataset *d)
{
	for (size_t i = 0; i < d->set.runs.count; i++) {
		const struct run_identity *run = &d->set.runs.items[i];
		size_t key[] = { run->workload, run->variant };
		size_t index = names_add_bytes(&d->ending_keys, key, sizeof(key));

		if (index == d->endings.count)
			*ARRAY_ADD(d->endings) = (struct run_endings){ 0 };
		run_endings_add(&d->endings.items[index], run);
	}
}

const struct run_endings *dataset_endings(const struct dataset *d, size_t workload, size_t variant)
{
	size_t key[] = { workload, variant };
	size_t index = names_find_bytes(&d->ending_keys, key, sizeof(key));

	return index == NAMES_NONE ? NULL : &d->endings.items[index];
}

static void note_runs(const struct dataset *d, struct remarks *notes)
{
	AUTO_FREE struct run_endings *endings = xcalloc(d->set.variants.count, sizeof(*endings));
	struct names hosts = { 0 };

	for (size_t i = 0; i < d->set.runs.count; i++) {
		const struct run_identity *run = &d->set.runs.items[i];

		run_endings_add(&endings[run->variant], run);
		if (run->host && !run->rank)
			names_add(&hosts, run->host);
	}
	for (size_t i = 0; i < d->set.variants.count; i++)
		if (endings[i].failures)
			remarks_add(notes, NULL, "%s failed in %zu of its runs, with status %s",
				    d->set.variants.items[i].text, endings[i].failures,
				    endings[i].status);
	for (size_t i = 0; hosts.count > 1 && i < hosts.count; i++)
		remarks_add(notes, hosts.items[i].text, "the runs are from different hosts");
	names_clear(&hosts);
}

void dataset_arrange(struct dataset *d, const struct sides *sides, struct remarks *notes)
{
	struct value *values = d->values.items;
	size_t count = d->values.count;

	run_set_arrange(&d->set, sides);
	if (d->set.sides_hold_variants)
		remarks_add(notes, NULL,
			    "files are compared, so the variants in them count as workloads; to "
			    "compare the variants, pipe the files in as one log");
	tally_endings(d);
	note_runs(d, notes);
	if (count)
		qsort_r(values, count, sizeof(*values), by_series_and_trial, d);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !compare_series(d, &values[first], &values[end]))
			end++;
		add_series(d, values + first, end - first, notes);
	}
	free(values);
	memset(&d->values, 0, sizeof(d->values));
}

void dataset_free(struct dataset *d)
{
	for (size_t i = 0; i < d->series.count; i++) {
		free(d->series.items[i].values);
		free(d->series.items[i].runs);
	}
	free(d->series.items);
	free(d->endings.items);
	names_clear(&d->ending_keys);
	run_set_free(&d->set);
	free(d->values.items);
	free(d->metrics.items);
	names_clear(&d->phases);
	names_clear(&d->texts);
	names_clear(&d->metric_keys);
}

const struct variant_series *dataset_group_end(const struct dataset *d,
					       const struct variant_series *first)
{
	const struct variant_series *end = first;

	while (end < d->series.items + d->series.count && end->workload == first->workload &&
	       end->phase == first->phase && end->metric == first->metric)
		end++;
	return end;
}

char *dataset_series_label(const struct dataset *d, const struct variant_series *s)
{
	const char *workload = d->set.workloads.items[s->workload].text;
	AUTO_FREE char *metric = metric_label(&d->metrics.items[s->metric]);

	return xasprintf("%s%s%s%s%s", metric, s->phase == WHOLE_RUN ? "" : " in ",
			 s->phase == WHOLE_RUN ? "" : d->phases.items[s->phase].text,
			 *workload ? " on " : "", workload);
}
