/* How often --fail-above trips, over seeded benchmarks of many workloads. */
#include "analyze/compare/gate.h"

#include <stdio.h>

#include "analyze/compare/pairs.h"
#include "common/stats/student.h"
#include "tests/unit/normal.h"
#include "tests/unit/unit.h"

#define LIMIT_PCT 5

struct benchmark {
	size_t workloads, rounds;
	double noise, slowdown; /* of the first workload */
	bool is_paired, is_bimodal;
	enum method method;
};

/* The series are built as collect_runs() would, and filled anew for each trial. */
static void arrange(struct dataset *d, const struct benchmark *b, struct remarks *notes)
{
	uint32_t metric = dataset_metric(d, &(struct metric){ .name = "wall", .unit = "s" });

	names_add(&d->phases, "(all)");
	for (size_t i = 0; i < 2 * b->workloads * b->rounds; i++) {
		AUTO_FREE char *workload = xasprintf("w%zu", i / 2 / b->rounds);

		*ARRAY_ADD(d->set.runs) = (struct run_identity){
			.variant_tag = i % 2 ? "new" : "old",
			.workload_tag = names_intern(&d->set.texts, workload),
			.trial = b->is_paired ? i / 2 : i,
		};
		*ARRAY_ADD(d->values) = (struct value){ .run = (uint32_t)i,
							.metric = metric,
							.role = ROLE_PRIMARY };
	}
	dataset_arrange(d, &(struct sides){ 0 }, notes);
}

static void fill(struct dataset *d, const struct benchmark *b, struct random *r)
{
	for (size_t i = 0; i < d->series.count; i++)
		for (size_t k = 0; k < b->rounds; k++)
			d->series.items[i].values[k] =
				exp(b->noise * random_normal(r)) *
				(b->is_bimodal && random_below(r, 2) ? 1.3 : 1) *
				(i == 1 ? 1 + b->slowdown : 1);
}

static double share_tripped(struct benchmark b, int trials)
{
	struct judge_options options = { .method = b.method };
	struct dataset d = { 0 };
	struct remarks notes = { 0 };
	struct random r = { 1 };
	int trips = 0;

	arrange(&d, &b, &notes);
	for (int trial = 0; trial < trials; trial++) {
		struct judgement j = { 0 };
		struct error err = { 0 };

		fill(&d, &b, &r);
		assert_int_equal(pairs_choose(&d, &options, &j, &notes, &err), 0);
		assert_int_equal(judge_dataset(&d, &options, &j, &notes, &err), 0);
		gate_check(&d, &j, &options, LIMIT_PCT, &notes, &err);
		assert_true(err.status == STATUS_OK || err.status == STATUS_GATE);
		trips += err.status == STATUS_GATE;
		judgement_free(&j);
	}
	remarks_free(&notes);
	dataset_free(&d);
	printf("%zu workloads of %zu, one slower by %g: tripped in %d of %d\n", b.workloads,
	       b.rounds, b.slowdown, trips, trials);
	return (double)trips / trials;
}

TEST(unchanged_workloads_rarely_trip_it)
{
	assert_true(share_tripped((struct benchmark){ 80, 20, 0.15, .is_paired = true }, 200) <=
		    0.07);
	assert_true(share_tripped((struct benchmark){ 80, 6, 0.15, .is_paired = true }, 200) <=
		    0.07);
	assert_true(share_tripped((struct benchmark){ 80, 5, 0.15, .is_paired = false }, 200) <=
		    0.07);
	assert_true(share_tripped((struct benchmark){ 50, 20, 0.01, 0, true, true, METHOD_HL },
				  100) <= 0.07);
	assert_true(
		share_tripped((struct benchmark){ 10, 6, 0.15, 0, true, false, METHOD_BOOTSTRAP },
			      100) <= 0.07);
}

TEST(one_slower_workload_among_many_trips_it)
{
	assert_true(share_tripped((struct benchmark){ 80, 20, 0.15, 0.5, .is_paired = true },
				  100) >= 0.95);
	assert_true(share_tripped((struct benchmark){ 2, 6, 0.1, 1, .is_paired = true }, 100) >=
		    0.95);
	assert_true(share_tripped((struct benchmark){ 80, 5, 0.05, 1, .is_paired = false }, 100) >=
		    0.95);
}

/* The differences are 1 to 6: a mean of 3.5 and a variance of 3.5. */
TEST(the_t_test_agrees_with_arithmetic)
{
	const double x[] = { 0, 0, 0, 0, 0, 0 }, y[] = { 1, 2, 3, 4, 5, 6 };
	const double ones[] = { 1, 1 }, powers[] = { 2, 8 };

	assert_near(effect_t_test(&(struct two_samples){ x, y, 6, 6, true }, true),
		    student_two_sided_p(3.5 / sqrt(3.5 / 6), 5), 1e-12);
	assert_near(effect_t_test(&(struct two_samples){ x, y, 6, 6, true }, false), 1, 0);
	/* The logarithms are as 1 and 3, so t is 2 on one degree of freedom. */
	assert_near(effect_t_test(&(struct two_samples){ ones, powers, 2, 2, false }, true),
		    1 - atan(2) / M_PI_2, 1e-12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unchanged_workloads_rarely_trip_it),
		cmocka_unit_test(one_slower_workload_among_many_trips_it),
		cmocka_unit_test(the_t_test_agrees_with_arithmetic),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
