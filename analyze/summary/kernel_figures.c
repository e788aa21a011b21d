#include "analyze/summary/kernel_figures.h"

#include <math.h>

#include "common/base/duration.h"
#include "common/cli/cli.h"
#include "common/kernel/name.h"

#define MAX_NAMES_OFFERED 1000
#define START_SCOPE 1
#define BATCH 64

struct kernel_scope {
	const char *name;
	bool is_range;
	uint64_t latest; /* the number of the last launch added, since visits may be nested */
};

struct kernel_key {
	uint32_t scope, device_id, name_id, kind;
};

struct kernel_tally {
	struct kernel_key key;
	double launches, total_ns; /* whole numbers, and exact up to 104 days */
	double min_ns, max_ns;	   /* NAN if a total did not give them */
	double totals;		   /* how many stand for several launches each */
	double total_p50_ns;
	struct distribution durations;
	/* Kernels take turns, and a batch for each keeps its distribution in the cache. */
	ARRAY(struct weighted) batch;
};

static bool selects(const struct selection *phases, const char *name)
{
	for (size_t i = 0; i < phases->patterns.count; i++)
		if (pattern_matches(phases->patterns.items[i].text, name))
			return true;
	return false;
}

/* Gives its number, or 0 past the limit. */
static uint32_t add_scope(struct kernel_figures *k, const char *name, bool is_range)
{
	AUTO_FREE char *key = xasprintf("%c%s", is_range ? 'r' : 'p', name);
	size_t index = k->scopes.count < KERNEL_FIGURES_MAX ? names_add(&k->scope_keys, key)
							    : names_find(&k->scope_keys, key);

	if (index == NAMES_NONE) {
		k->is_over_limit = true;
		return 0;
	}
	if (index == k->scopes.count)
		*ARRAY_ADD(k->scopes) =
			(struct kernel_scope){ k->scope_keys.items[index].text + 1, is_range, 0 };
	return (uint32_t)index;
}

/* The scope's number, or 0 if --phase does not want it. */
static uint32_t find_scope(struct kernel_figures *k, const char *name, bool is_range)
{
	AUTO_FREE char *long_name = xasprintf("%s (%s)", name, is_range ? "range" : "phase");
	bool is_all = !strcmp(name, PHASE_ALL);

	if (!is_range && k->phase_names.count < FIGURES_MAX_SCOPES)
		names_add(&k->phase_names, name);
	if (selects(k->phases, name) || selects(k->phases, long_name))
		return add_scope(k, is_all ? long_name : name, is_range);
	if (k->phases->offered.count < MAX_NAMES_OFFERED)
		names_add(&k->phases->offered, name);
	return 0;
}

static void visit_began(void *kernel_figures, struct visit *visit)
{
	visit->data = (void *)(uintptr_t)find_scope(kernel_figures, visit->label.name,
						    !label_starts_phase(&visit->label));
}

/* NULL past the limit. */
static struct kernel_tally *find_tally(struct kernel_figures *k, struct kernel_key key)
{
	bool has_room = k->tallies.count < KERNEL_FIGURES_MAX || !key.scope;
	size_t index = has_room ? names_add_bytes(&k->tally_keys, &key, sizeof(key))
				: names_find_bytes(&k->tally_keys, &key, sizeof(key));

	if (index == k->tallies.count)
		*ARRAY_ADD(k->tallies) = (struct kernel_tally){ .key = key, .min_ns = INFINITY };
	k->is_over_limit |= index == NAMES_NONE;
	return index == NAMES_NONE ? NULL : &k->tallies.items[index];
}

static struct kernel_tally *find_tally_of_run(struct kernel_figures *k, struct kernel_key key)
{
	ARRAY_RESERVE(k->last_by_name, (size_t)key.name_id + 1);

	uint32_t *last = &k->last_by_name.items[key.name_id];
	if (!*last || k->tallies.items[*last - 1].key.device_id != key.device_id ||
	    k->tallies.items[*last - 1].key.kind != key.kind)
		*last = 1 + (uint32_t)(find_tally(k, key) - k->tallies.items);
	return &k->tallies.items[*last - 1];
}

static double time_if_known(int64_t ns)
{
	return ns ? (double)ns : NAN;
}

static void flush_batch(struct kernel_tally *t)
{
	distribution_add_many(&t->durations, t->batch.items, t->batch.count);
	t->batch.count = 0;
}

static void add_launch(struct kernel_tally *t, const struct launch *launch)
{
	double least_ns = (double)launch->duration_ns, most_ns = least_ns;

	t->launches += (double)launch->count;
	t->total_ns += (double)launch->duration_ns;
	if (launch->count == 1) {
		*ARRAY_ADD(t->batch) = (struct weighted){ (double)launch->duration_ns, 1 };
		if (t->batch.count == BATCH)
			flush_batch(t);
	} else {
		t->totals++;
		t->total_p50_ns = time_if_known(launch->p50_ns);
		least_ns = time_if_known(launch->min_ns);
		most_ns = time_if_known(launch->max_ns);
	}
	if (least_ns < t->min_ns || isnan(least_ns))
		t->min_ns = least_ns;
	if (most_ns > t->max_ns || isnan(most_ns))
		t->max_ns = most_ns;
}

static void add_to_scope(struct kernel_figures *k, struct kernel_key key, uintptr_t scope,
			 const struct launch *launch)
{
	if (!scope || k->scopes.items[scope].latest == k->launches)
		return;
	k->scopes.items[scope].latest = k->launches;
	key.scope = (uint32_t)scope;

	struct kernel_tally *t = find_tally(k, key);
	if (t)
		add_launch(t, launch);
}

static void take_call(void *kernel_figures, const struct launch *launch)
{
	struct kernel_figures *k = kernel_figures;
	struct kernel_key key = { 0, k->joins_devices ? 0 : launch->device_id, launch->name_id,
				  launch->kind };

	k->launches++;
	add_launch(find_tally_of_run(k, key), launch);
	if (!k->phases->patterns.count || launch->is_total)
		return;

	const struct visit *visit = k->visits.phase;
	if (!visit)
		add_to_scope(k, key, START_SCOPE, launch);
	else if (launch_phase(&k->visits, k->run, launch) == visit->label.name)
		add_to_scope(k, key, (uintptr_t)visit->data, launch);
	else
		add_to_scope(k, key, find_scope(k, PHASE_UNKNOWN, false), launch);
	for (visit = NULL; (visit = launch_range(&k->visits, launch, visit));)
		add_to_scope(k, key, (uintptr_t)visit->data, launch);
}

void kernel_figures_free(struct kernel_figures *k)
{
	for (size_t i = 0; i < k->tallies.count; i++) {
		free(k->tallies.items[i].durations.items);
		free(k->tallies.items[i].batch.items);
	}
	free(k->tallies.items);
	free(k->scopes.items);
	free(k->last_by_name.items);
	names_clear(&k->phase_names);
	names_clear(&k->scope_keys);
	names_clear(&k->tally_keys);
	visits_clear(&k->visits);
	calls_clear(&k->calls);
	*k = (struct kernel_figures){ .phases = k->phases,
				      .fold_numbers = k->fold_numbers,
				      .joins_devices = k->joins_devices };
}

static void begin_run(struct kernel_figures *k, const struct log_run *run)
{
	kernel_figures_free(k);
	k->run = run;
	k->visits = (struct visits){ visit_began, .context = k, .fold_numbers = k->fold_numbers };
	k->calls = (struct calls){ .called = take_call, .context = k };
	add_scope(k, PHASE_ALL, false);
	/* A live log may not say that it has phases until the first one starts. */
	add_scope(k, PHASE_START, false);
}

void kernel_figures_take(struct kernel_figures *k, const struct log_event *event)
{
	calls_take(&k->calls, event);
	launch_losses_take(&k->losses, event);
	if (event->type == LOG_RUN_BEGIN) {
		begin_run(k, event->run);
	} else if (event->type == LOG_LABEL && k->phases->patterns.count) {
		k->labels_were_lost |= event->label.kind == LABEL_LOST;
		visits_take(&k->visits, &event->label, &(struct error){ 0 });
	}
}

static double percentile_ns(const struct kernel_tally *t, double share)
{
	if (t->totals)
		return share == 0.5 && t->totals == 1 && !t->durations.count ? t->total_p50_ns
									     : NAN;
	return fmax(fmin(distribution_quantile(&t->durations, share), t->max_ns), t->min_ns);
}

static void add_row(const struct kernel_figures *k, struct rows *rows, const struct kernel_tally *t,
		    const char *phase, double device_total_ns)
{
	char *const *texts = k->run->launch_texts.items;
	AUTO_FREE char *name = kernel_demangle(texts[t->key.name_id]);
	AUTO_FREE char *losses = launch_losses_describe(&k->losses);
	struct summary_row *row =
		rows_add(rows, (struct summary_row){ .sort = ROW_OF_KERNEL,
						     .phase = phase,
						     .stream = name,
						     .device = texts[t->key.device_id],
						     .kind = (enum launch_kind)t->key.kind });
	double *f = row->figures;

	f[ROW_COUNT] = t->launches;
	f[ROW_TOTAL] = t->total_ns / (double)NS_PER_S;
	f[ROW_SHARE] = 100 * t->total_ns / device_total_ns;
	f[ROW_MEAN] = f[ROW_TOTAL] / t->launches;
	f[ROW_MIN] = t->min_ns / (double)NS_PER_S;
	f[ROW_P50] = percentile_ns(t, 0.5) / (double)NS_PER_S;
	f[ROW_P95] = percentile_ns(t, 0.95) / (double)NS_PER_S;
	f[ROW_MAX] = t->max_ns / (double)NS_PER_S;
	if (*losses)
		rows_note(rows, row, "%s", losses);
	if (k->labels_were_lost && t->key.scope)
		rows_note(rows, row, "labels were lost");
	if (k->run->is_unfinished)
		rows_note(rows, row, "still being recorded");
	if (k->run->damaged)
		rows_note(rows, row, "the log is damaged");
}

static int compare_keys(const void *left, const void *right)
{
	const struct kernel_key *a = left, *b = right;

	return COMPARE(a->scope, b->scope) ?: COMPARE(a->device_id, b->device_id);
}

/* The rows of the tallies from `first` on that share its scope and device. Gives the next tally. */
static size_t add_device_rows(struct kernel_figures *k, struct rows *rows, size_t first,
			      const char *phase)
{
	const struct kernel_tally *tallies = k->tallies.items;
	double total_ns = 0;
	size_t end = first;

	while (end < k->tallies.count && !compare_keys(&tallies[first], &tallies[end]))
		total_ns += tallies[end++].total_ns;
	for (size_t i = first; phase && i < end; i++)
		add_row(k, rows, &tallies[i], phase, total_ns);
	return end;
}

void kernel_figures_rows(struct kernel_figures *k, struct rows *rows)
{
	size_t next = 0;

	for (size_t i = 0; i < k->tallies.count; i++)
		flush_batch(&k->tallies.items[i]);
	ARRAY_SORT(k->tallies, compare_keys);
	for (size_t i = 0; i < k->scopes.count; i++) {
		const struct kernel_scope *scope = &k->scopes.items[i];
		bool clashes =
			scope->is_range && names_find(&k->phase_names, scope->name) != NAMES_NONE;
		AUTO_FREE char *name = xasprintf("%s%s", scope->name, clashes ? " (range)" : "");
		bool is_selected = (i != START_SCOPE || k->visits.phase) &&
				   selection_offer(k->phases, name, NULL) >= 0;

		while (next < k->tallies.count && k->tallies.items[next].key.scope == i)
			next = add_device_rows(k, rows, next, is_selected ? name : NULL);
	}
	sort_kernel_rows(rows);
	if (k->is_over_limit)
		cli_warn_partial(
			"run %d is over the limit of %d kernels times phases and ranges, so later ones are left out; choose fewer with --phase, or use --fold-numbers",
			k->run->number, KERNEL_FIGURES_MAX);
}

static int compare_totals(const void *left, const void *right)
{
	const struct summary_row *a = left, *b = right;

	if (a->figures[ROW_TOTAL] != b->figures[ROW_TOTAL])
		return COMPARE(b->figures[ROW_TOTAL], a->figures[ROW_TOTAL]);
	return strcmp(a->stream, b->stream) ?: strverscmp(a->device, b->device);
}

void sort_kernel_rows(struct rows *rows)
{
	for (size_t first = 0, end = 0; first < rows->count; first = end) {
		while (end < rows->count && rows->items[end].phase == rows->items[first].phase)
			end++;
		qsort(rows->items + first, end - first, sizeof(*rows->items), compare_totals);
	}
}
