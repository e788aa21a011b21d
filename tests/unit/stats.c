#include "tests/unit/unit.h"

#include "common/base/alloc.h"
#include "common/stats/holm.h"
#include "common/stats/quantile.h"
#include "common/stats/random.h"
#include "common/stats/student.h"
#include "common/stats/verdict.h"

TEST(every_order_of_a_shuffle_is_as_likely)
{
	struct random r = { 1 };
	int seen[3][3] = { 0 };

	for (int i = 0; i < 60000; i++) {
		int items[] = { 0, 1, 2 };

		random_shuffle(&r, items, 3, sizeof(*items));
		assert_int_equal(items[0] + items[1] + items[2], 3);
		seen[items[0]][items[1]]++;
	}
	for (int first = 0; first < 3; first++)
		for (int second = 0; second < 3; second++)
			assert_near(seen[first][second], first != second ? 10000 : 0, 0.04);
}

TEST(holm_steps_down_and_skips_what_was_not_tested)
{
	double p[] = { 0.04, NAN, 0.01, 0.03, 0.6, 0.7 };
	const double expected[] = { 0.12, NAN, 0.05, 0.12, 1, 1 };

	holm_adjust(p, COUNT_OF(p));
	assert_true(isnan(p[1]));
	for (size_t i = 0; i < COUNT_OF(p); i++)
		if (i != 1)
			assert_near(p[i], expected[i], 1e-15);
}

TEST(a_list_is_described)
{
	struct description d = describe_values((double[]){ 30, 10, 100, 20 }, 4);

	assert_near(d.median, 25, 0);
	assert_near(d.mean, 40, 0);
	assert_near(d.min, 10, 0);
	assert_near(d.max, 100, 0);
	assert_near(d.p95, 30 + 0.85 * 70, 1e-15);
	assert_near(d.mad_pct, 40, 0);
	assert_true(isnan(describe_values(NULL, 0).mean));
}

/* From SciPy's stats.t.sf and stats.t.ppf. */
TEST(students_t_agrees_with_scipy)
{
	assert_near(student_two_sided_p(0, 3), 1, 0);
	assert_near(student_two_sided_p(2, 1), 0.2951672353008665, 1e-12);
	assert_near(student_two_sided_p(-0.3, 2.5), 0.7873423714951973, 1e-12);
	assert_near(student_two_sided_p(2.5, 14), 0.025466664614062162, 1e-12);
	assert_near(student_two_sided_p(12, 7.3), 4.55578522957055e-06, 1e-12);
	assert_near(student_two_sided_p(40, 100), 2.462107602140071e-63, 1e-12);
	assert_near(student_two_sided_p(1.7, 1e5), 0.08913403524866298, 1e-8);
	assert_near(student_quantile(0.975, 1), 12.706204736174694, 1e-12);
	assert_near(student_quantile(0.025, 4), -2.7764451051977934, 1e-12);
	assert_near(student_quantile(0.975, 19.5), 2.089397620972246, 1e-12);
	assert_near(student_quantile(0.975, INFINITY), 1.959963984540054, 1e-12);
}

TEST(the_binomial_test_agrees_with_counting)
{
	assert_near(binomial_two_sided_p(8, 2, 0.5), 2 * (1 + 10 + 45) / 1024.0, 1e-12);
	assert_near(binomial_two_sided_p(2, 8, 0.5), 2 * (1 + 10 + 45) / 1024.0, 1e-12);
	assert_near(binomial_two_sided_p(0, 4, 0.75), 2 / 256.0, 1e-12);
	assert_near(binomial_two_sided_p(5, 5, 0.5), 1, 0);
	assert_near(binomial_two_sided_p(0, 0, 0.5), 1, 0);
}

TEST(the_tolerance_comes_before_significance)
{
	assert_int_equal(verdict_of(&(struct change){ 0.5, 0.2, 0.9, 0.001 }, 1), VERDICT_SAME);
	assert_int_equal(verdict_of(&(struct change){ 0.9, 0.2, 1.5, 0.001 }, 1), VERDICT_HIGHER);
	assert_int_equal(verdict_of(&(struct change){ -3, -5, -1, 0.01 }, 1), VERDICT_LOWER);
	assert_int_equal(verdict_of(&(struct change){ 3, -1, 5, 0.2 }, 1), VERDICT_INCONCLUSIVE);
	assert_int_equal(verdict_of(&(struct change){ 0, NAN, NAN, NAN }, 1), VERDICT_INCONCLUSIVE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_order_of_a_shuffle_is_as_likely),
		cmocka_unit_test(holm_steps_down_and_skips_what_was_not_tested),
		cmocka_unit_test(a_list_is_described),
		cmocka_unit_test(students_t_agrees_with_scipy),
		cmocka_unit_test(the_binomial_test_agrees_with_counting),
		cmocka_unit_test(the_tolerance_comes_before_significance),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
