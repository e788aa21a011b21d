/* The test for kernels. */
#include "symdiff/diff/census.h"

#include "common/stats/random.h"
#include "tests/unit/normal.h"
#include "tests/unit/unit.h"

#define KERNELS 100
#define RUNS 6
#define TRIALS 600

static const size_t in_order[RUNS] = { 0, 1, 2, 3, 4, 5 };

static struct census census_of(double totals[SIDE_COUNT][RUNS], const size_t *partners)
{
	return (struct census){ .totals = { { totals[SIDE_BASE], RUNS },
					    { totals[SIDE_HEAD], RUNS } },
				.runs = { RUNS, RUNS },
				.partners = partners };
}

/* The log ratios are 0.1 +- 0.1, so t = sqrt(5) on 5 degrees of freedom, for which
 * p = 1 - (2 / pi) (pi / 4 + 2 / 3). One kernel gives no prior. */
TEST(one_kernel_gets_the_paired_t_test)
{
	double totals[SIDE_COUNT][RUNS];
	struct census census = census_of(totals, in_order);
	struct change change;

	for (int i = 0; i < RUNS; i++) {
		totals[SIDE_BASE][i] = 100 * (i + 1);
		totals[SIDE_HEAD][i] = 100 * (i + 1) * exp(i % 2 * 0.2);
	}
	census_test(&census, 1, &change);
	assert_near(change.p_value, 0.5 - 4 / (3 * M_PI), 1e-6);
}

/* The four runs that have it rank above all others: 2 x C(6, 4) / C(12, 4). */
TEST(a_kernel_that_some_runs_lack_is_tested_by_rank)
{
	double totals[SIDE_COUNT][RUNS] = { { 0 }, { 5, 6, 7, 8 } };
	struct census census = census_of(totals, NULL);
	struct change change;

	census.totals[SIDE_BASE].count = 0;
	census.totals[SIDE_HEAD].count = 4;
	census_test(&census, 1, &change);
	assert_near(change.p_value, 2 * 15.0 / 495, 1e-6);
	assert_false(census_came_or_went(&census));
}

enum noise { NOISE_ALIKE, NOISE_SPREAD, NOISE_FEW_WILD, NOISE_DRIFT, NOISE_KINDS };

static double spread_of(enum noise noise, int kernel)
{
	if (noise == NOISE_SPREAD && kernel)
		return 0.001 * pow(50, (double)kernel / KERNELS);
	return noise == NOISE_FEW_WILD && kernel % 20 == 1 ? 0.4 : 0.005;
}

/* Kernel 0 grows by 3%, and no other changes. */
static void run_trial(struct random *r, enum noise noise, struct change *changes)
{
	double totals[KERNELS][SIDE_COUNT][RUNS];
	struct census kernels[KERNELS];

	for (int run = 0; run < RUNS; run++) {
		double drift = noise == NOISE_DRIFT ? 0.05 * random_normal(r) : 0;

		for (int k = 0; k < KERNELS; k++)
			for (int side = 0; side < SIDE_COUNT; side++)
				totals[k][side][run] =
					(k + 1) *
					exp(drift + spread_of(noise, k) * random_normal(r));
		totals[0][SIDE_HEAD][run] *= 1.03;
	}
	for (int k = 0; k < KERNELS; k++)
		kernels[k] = census_of(totals[k], noise == NOISE_DRIFT ? in_order : NULL);
	census_test(kernels, KERNELS, changes);
}

TEST(false_alarms_are_rare_and_real_changes_are_found)
{
	struct random r = { .state = 14 };

	for (enum noise noise = NOISE_ALIKE; noise < NOISE_KINDS; noise++) {
		int false_alarms = 0, found = 0;

		for (int trial = 0; trial < TRIALS; trial++) {
			struct change changes[KERNELS];
			bool alarm = false;

			run_trial(&r, noise, changes);
			for (int k = 1; k < KERNELS; k++)
				alarm |= changes[k].p_value <= SIGNIFICANCE;
			false_alarms += alarm;
			found += changes[0].p_value <= SIGNIFICANCE;
		}
		print_message("noise %d: %d false alarms and %d found in %d\n", noise, false_alarms,
			      found, TRIALS);
		assert_in_range(false_alarms, 0, 0.07 * TRIALS);
		assert_in_range(found, 0.9 * TRIALS, TRIALS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_kernel_gets_the_paired_t_test),
		cmocka_unit_test(a_kernel_that_some_runs_lack_is_tested_by_rank),
		cmocka_unit_test(false_alarms_are_rare_and_real_changes_are_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
