#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/alloc.h"
#include "common/stats/effect.h"
#include "common/stats/random.h"
#include "tests/unit/normal.h"

#define ROUNDS 20
#define LONG 300

static struct effect hl(const double *x, size_t x_count, const double *y, size_t y_count,
			bool paired)
{
	return effect_of(&(struct two_samples){ x, y, x_count, y_count, paired }, METHOD_HL, 0);
}

static void assert_change(struct change c, double estimate, double low, double high, double p_value)
{
	assert_near(c.estimate, estimate, 1e-9);
	assert_near(c.low, low, 1e-9);
	assert_near(c.high, high, 1e-9);
	assert_near(c.p_value, p_value, 1e-9);
}

/* Expected values are from R 4.6: wilcox.test(conf.int = TRUE, exact = TRUE), on logs for pct. */
TEST(hodges_lehmann_agrees_with_r)
{
	const double x[] = { 10.2, 9.7, 10.9, 10.4, 9.9, 11.3, 10.1, 10.6, 9.5, 10.8 };
	const double y[] = { 10.9, 9.6, 11.8, 10.7, 10.95, 11.1, 11.45, 11.2, 10.3, 12.4 };
	const double z[] = { 10.95, 9.65, 11.8, 10.7, 11.1, 11.45, 12.4 };

	assert_change(hl(x, 10, y, 10, true).pct, 6.86274509804, 2.84019997721, 10.7821555315,
		      0.009765625);
	assert_change(hl(x, 10, z, 7, false).pct, 8.33633200384, 0.45871559633, 15.6862745098,
		      0.0430892636775);
}

TEST(hodges_lehmann_agrees_with_r_on_ties_and_zeros)
{
	const double a[] = { 0, 2, 3, 3, 5, 1, 4, 4, 2, 6, 3, 0, 5, 2 };
	const double b[] = { 2, 2, 5, 4, 4, 4, 6, 4, 5, 8, 2, 1, 9, 4 };
	const double p[] = { 10, 10, 20, 20, 10, 30, 10, 20, 30, 10 };
	const double q[] = { 11, 12, 22, 18, 11, 36, 10, 26, 33, 12 };

	assert_change(hl(a, 14, b, 14, true).absolute, 1.5, 0.5, 2.5, 0.0078125);
	assert_near(hl(a, 14, b, 14, true).pct.estimate, 100 * 1.5 / 3, 0);
	assert_change(hl(a, 14, b, 9, false).absolute, 1, 0, 3, 0.13851858197);
	assert_change(hl(b, 9, a, 14, false).absolute, -1, -3, 0, 0.13851858197);
	assert_change(hl(p, 10, q, 10, true).pct, 10, 3.92304845413, 20, 0.0234375);
	assert_change(hl(p, 10, q, 10, false).pct, 10, -40, 80, 0.314609539068);
}

/* R with exact = FALSE; the estimates are medians of all the pairwise values. */
TEST(long_lists_agree_with_the_normal_approximation_of_r)
{
	double x[LONG], y[LONG];

	for (int i = 0; i < LONG; i++) {
		x[i] = i * 37 % 101;
		y[i] = i * 53 % 103 + 3.25 + i / 1024.0;
	}
	assert_change(hl(x, LONG, y, LONG, true).absolute, 3.91796875, -1.220703125, 9.34912109375,
		      0.179064387488);
	assert_change(hl(x, LONG, y, 200, false).absolute, 3.43798828125, -1.64453125, 9.3232421875,
		      0.149616229118);
}

TEST(an_interval_takes_six_pairs_or_four_a_side)
{
	const double x[] = { 1, 2, 3, 4, 5, 6 }, y[] = { 10, 20, 30, 40, 50, 60 };
	struct two_samples five = { x, y, 5, 5, true };

	assert_near(hl(x, 5, y, 5, true).pct.estimate, 900, 0);
	assert_true(isnan(hl(x, 5, y, 5, true).pct.low));
	assert_change(hl(x, 6, y, 6, true).pct, 900, 900, 900, 2.0 / 64);
	assert_true(isnan(hl(x, 3, y, 4, false).pct.p_value));
	assert_change(hl(x, 4, y, 4, false).pct, 900, 150, 3900, 2.0 / 70);
	assert_true(isnan(effect_of(&five, METHOD_BOOTSTRAP, 0).pct.low));
}

TEST(rounding_breaks_no_tie_and_passes_no_limit)
{
	const double x[] = { 0.1, 0.7, 3, 100, 1e9, 1e-9 };
	const double y[] = { 0.101, 0.707, 3.03, 101, 1.01e9, 1.01e-9 };
	struct change c = hl(x, 6, y, 6, true).pct;

	assert_true(c.low == 1 && c.high == 1);
}

TEST(equal_values_are_the_same_and_a_change_from_zero_is_infinite)
{
	const double zeros[8] = { 0 }, ones[] = { 1, 1, 1, 1, 1, 1, 1, 1 };

	for (int i = 0; i < 4; i++) {
		enum method method = i & 1 ? METHOD_BOOTSTRAP : METHOD_HL;
		struct two_samples s = { zeros, zeros, 8, 8, i & 2 };

		assert_change(effect_of(&s, method, 0).pct, 0, 0, 0, 1);
		s.y = ones;

		struct effect e = effect_of(&s, method, 0);

		assert_true(e.pct.estimate == INFINITY && e.absolute.low == 1);
		assert_int_equal(verdict_of(&e.pct, 1), VERDICT_HIGHER);
	}
}

/*
 * The median of seven draws from seven is the least value with a chance of 1.0%, and one of the
 * least two with 10.8%, so the 2.5% quantile is the second value. No p-value is below the chance
 * of the most extreme order: one of 3,432 for seven against seven, and of 128 for seven pairs.
 */
TEST(the_bootstrap_has_the_quantiles_that_counting_gives)
{
	const double x[] = { 10, 10, 10, 10, 10, 10, 10 }, y[] = { 17, 11, 13, 12, 16, 14, 15 };
	const double twice[] = { 34, 22, 26, 24, 32, 28, 30 };

	assert_change(
		effect_of(&(struct two_samples){ x, y, 7, 7, false }, METHOD_BOOTSTRAP, 0).pct, 40,
		20, 60, 2.0 / 3432);
	/* Paired sides draw the same rounds. */
	assert_change(
		effect_of(&(struct two_samples){ y, twice, 7, 7, true }, METHOD_BOOTSTRAP, 0).pct,
		100, 100, 100, 2.0 / 128);
}

/* Skewed noise of 5%; drift is a random walk of the machine's speed, one step for each run. */
static void simulate(struct random *r, bool drifts, double ratio, double *x, double *y)
{
	double load = 0;
	uint32_t first = 0;

	for (int round = 0; round < ROUNDS; round++) {
		first = round % 2 ? !first : random_below(r, 2);
		for (uint32_t position = 0; position < 2; position++) {
			double noise = -0.05 * log(random_unit(r));

			load += drifts ? 0.005 + 0.02 * random_normal(r) : 0;
			if (position == first)
				x[round] = exp(load + noise);
			else
				y[round] = ratio * exp(load + noise);
		}
	}
}

static void check_error_rates(enum method method, bool paired, bool drifts, int trials)
{
	struct random r = { 2024 };
	double x[ROUNDS], y[ROUNDS], alarms = 0, covered = 0;
	struct two_samples s = { x, y, ROUNDS, ROUNDS, paired };

	for (int i = 0; i < trials; i++) {
		simulate(&r, drifts, 1, x, y);

		struct change c = effect_of(&s, method, (uint64_t)i).pct;

		alarms += verdict_of(&c, 0) != VERDICT_INCONCLUSIVE;
		simulate(&r, drifts, 1.04, x, y);
		c = effect_of(&s, method, (uint64_t)i).pct;
		covered += c.low <= 4 && 4 <= c.high;
	}
	alarms *= 100.0 / trials;
	covered *= 100.0 / trials;
	printf("# %s, %s%s: %.1f%% false alarms, %.1f%% coverage\n",
	       method == METHOD_HL ? "hl" : "bootstrap", paired ? "paired" : "unpaired",
	       drifts ? ", drift" : "", alarms, covered);
	assert_true(alarms <= 7 && covered >= 93);
	assert_true(method != METHOD_HL || covered <= 97);
}

TEST(hodges_lehmann_keeps_its_error_rates)
{
	check_error_rates(METHOD_HL, true, false, 2000);
	check_error_rates(METHOD_HL, true, true, 2000);
	check_error_rates(METHOD_HL, false, false, 1000);
}

TEST(the_bootstrap_keeps_its_error_rates)
{
	check_error_rates(METHOD_BOOTSTRAP, true, false, 500);
	check_error_rates(METHOD_BOOTSTRAP, true, true, 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hodges_lehmann_agrees_with_r),
		cmocka_unit_test(hodges_lehmann_agrees_with_r_on_ties_and_zeros),
		cmocka_unit_test(long_lists_agree_with_the_normal_approximation_of_r),
		cmocka_unit_test(an_interval_takes_six_pairs_or_four_a_side),
		cmocka_unit_test(rounding_breaks_no_tie_and_passes_no_limit),
		cmocka_unit_test(equal_values_are_the_same_and_a_change_from_zero_is_infinite),
		cmocka_unit_test(the_bootstrap_has_the_quantiles_that_counting_gives),
		cmocka_unit_test(hodges_lehmann_keeps_its_error_rates),
		cmocka_unit_test(the_bootstrap_keeps_its_error_rates),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
