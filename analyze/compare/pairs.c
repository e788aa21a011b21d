#include "analyze/compare/pairs.h"

static int no_such_variant(const struct dataset *d, const char *option, const char *name,
			   struct error *err)
{
	error_no_match(err, "variant", name, &d->set.variants);
	return error_set(err, STATUS_FAILED, "%s: %s", option, err->text);
}

/* A name may hold commas itself, so each one is tried. */
static int add_named_pair(const struct dataset *d, const char *text, struct judgement *j,
			  struct error *err)
{
	const char *unknown = text;

	for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
		struct pair pair = {
			.baseline =
				names_find_bytes(&d->set.variants, text, (size_t)(comma - text)),
			.candidate = names_find(&d->set.variants, comma + 1),
		};

		if (pair.baseline == NAMES_NONE)
			continue;
		unknown = comma + 1;
		if (pair.candidate == pair.baseline)
			return error_set(err, STATUS_USAGE, "--pair: '%s' names one variant twice",
					 text);
		if (pair.candidate != NAMES_NONE) {
			*ARRAY_ADD(j->pairs) = pair;
			return 0;
		}
	}

	AUTO_FREE char *name =
		xstrndup(unknown, unknown == text ? strcspn(text, ",") : strlen(unknown));

	no_such_variant(d, "--pair", name, err);
	return -1;
}

/* In a matrix of variants and workloads, hyperfine's --reference has no workload. */
static void add_pairs_with(const struct dataset *d, size_t baseline, struct judgement *j,
			   struct remarks *notes)
{
	AUTO_FREE bool *has_workloads = xcalloc(d->set.variants.count, sizeof(*has_workloads));
	size_t unnamed = names_find(&d->set.workloads, ""), in_matrix = 0;

	for (size_t i = 0; i < d->set.runs.count; i++)
		has_workloads[d->set.runs.items[i].variant] |=
			d->set.runs.items[i].workload != unnamed;
	for (size_t i = 0; i < d->set.variants.count; i++)
		in_matrix += has_workloads[i];
	for (size_t i = 0; i < d->set.variants.count; i++) {
		if (in_matrix > 1 && !has_workloads[i] && !dataset_endings(d, unnamed, baseline))
			remarks_add(
				notes, d->set.variants.items[i].text,
				"these variants ran none of the workloads, so they are not compared");
		else if (i != baseline)
			*ARRAY_ADD(j->pairs) =
				(struct pair){ .baseline = baseline, .candidate = i };
	}
}

int pairs_choose(const struct dataset *d, const struct judge_options *options, struct judgement *j,
		 struct remarks *notes, struct error *err)
{
	size_t baseline = options->baseline ? names_find(&d->set.variants, options->baseline) : 0;

	if (!d->series.count)
		return error_set(err, STATUS_FAILED, "the runs hold no figures to compare");
	if (baseline == NAMES_NONE)
		return no_such_variant(d, "--baseline", options->baseline, err);
	for (size_t i = 0; i < options->pairs.count; i++)
		if (add_named_pair(d, options->pairs.items[i], j, err) < 0)
			return -1;
	if (!options->pairs.count)
		add_pairs_with(d, baseline, j, notes);
	return 0;
}
