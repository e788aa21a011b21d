#include "analyze/compare/naming.h"

struct naming {
	struct dataset *d;
	const struct sides *sides;
	const char **side_tags; /* the variant that each side's runs name, if any */
	bool tags_name_sides;	/* each side has one, and no two the same */
	bool sides_hold_variants, has_ranks;
};

struct claim {
	struct place place;
	size_t run;
	const char *name;
};

static void survey_sides(struct naming *n)
{
	struct names distinct = { 0 };

	for (size_t i = 0; n->sides->names.count && i < n->d->runs.count; i++) {
		const struct run *run = &n->d->runs.items[i];
		const char **tag = &n->side_tags[sides_of(n->sides, run->operand)];

		n->sides_hold_variants |= *tag && run->variant_tag && *tag != run->variant_tag;
		*tag = *tag ? *tag : run->variant_tag;
	}
	for (size_t i = 0; i < n->sides->names.count; i++)
		if (n->side_tags[i])
			names_add(&distinct, n->side_tags[i]);
	n->tags_name_sides = !n->sides_hold_variants && distinct.count == n->sides->names.count;
	names_clear(&distinct);
}

static bool has_several_ranks(const struct dataset *d)
{
	const char *seen = NULL;

	for (size_t i = 0; i < d->runs.count; i++) {
		const char *rank = d->runs.items[i].rank;

		if (seen && rank && seen != rank)
			return true;
		seen = seen ? seen : rank;
	}
	return false;
}

static const char *side_name(const struct naming *n, size_t side)
{
	return n->tags_name_sides ? n->side_tags[side] : n->sides->names.items[side];
}

static const char *variant_name(const struct naming *n, const struct run *run)
{
	if (n->sides->names.count)
		return side_name(n, sides_of(n->sides, run->operand));
	return run->variant_tag ? run->variant_tag : run->origin ? run->origin : "(unnamed)";
}

/* Runs of different commands, or the ranks of one job, are no repeats of each other. */
static const char *workload_name(const struct naming *n, const struct run *run)
{
	const char *workload = run->workload_tag ? run->workload_tag : "";
	const char *variant = n->sides_hold_variants && run->variant_tag ? run->variant_tag : "";
	const char *rank = n->has_ranks && run->rank ? run->rank : "";
	char *text =
		xasprintf("%s%s%s%s%s%s", variant, *variant && *workload ? "," : "", workload,
			  *rank && (*variant || *workload) ? "," : "", *rank ? "rank=" : "", rank);
	const char *name = dataset_keep(n->d, text);

	free(text);
	return name;
}

static int by_place(const void *a, const void *b)
{
	const struct claim *x = a, *y = b;

	if (x->place.run != y->place.run)
		return x->place.run < y->place.run ? -1 : 1;
	if (x->place.index != y->place.index)
		return x->place.index < y->place.index ? -1 : 1;
	return (x->run > y->run) - (x->run < y->run);
}

static void number_runs(struct naming *n, bool by_variant)
{
	struct dataset *d = n->d;
	struct claim *claims = xcalloc(d->runs.count, sizeof(*claims));

	for (size_t i = 0; i < d->runs.count; i++) {
		const struct run *run = &d->runs.items[i];
		bool is_placed_as_variant =
			by_variant || (n->sides_hold_variants && !run->workload_tag);

		claims[i] = (struct claim){
			is_placed_as_variant ? run->variant_place : run->workload_place, i,
			by_variant ? variant_name(n, run) : workload_name(n, run)
		};
	}
	qsort(claims, d->runs.count, sizeof(*claims), by_place);
	for (size_t i = 0; i < d->runs.count; i++) {
		struct run *run = &d->runs.items[claims[i].run];

		if (by_variant)
			run->variant = names_add(&d->variants, claims[i].name);
		else
			run->workload = names_add(&d->workloads, claims[i].name);
	}
	free(claims);
}

void naming_assign(struct dataset *d, const struct sides *sides, struct remarks *notes)
{
	struct naming n = { .d = d,
			    .sides = sides,
			    .side_tags = xcalloc(sides->names.count, sizeof(*n.side_tags)),
			    .has_ranks = has_several_ranks(d) };

	survey_sides(&n);
	for (size_t i = 0; i < sides->names.count; i++)
		names_add(&d->variants, side_name(&n, i));
	number_runs(&n, true);
	number_runs(&n, false);
	if (n.sides_hold_variants)
		remarks_add(notes, NULL,
			    "files are compared, so the variants in them count as workloads; to "
			    "compare the variants, pipe the files in as one log");
	free(n.side_tags);
}
