#include <stdbool.h>

#include "symdiff/diff/moderated.h"
#include "symdiff/symbolize/demangle.h"
#include "symdiff/symbolize/source_path.h"

#include "common/stats/random.h"
#include "tests/unit/normal.h"
#include "tests/unit/unit.h"

TEST(symbols_become_the_names_that_were_written)
{
	static const char *const cases[][3] = {
		{ "work.constprop.0.isra.0", "work" },
		{ "work.part.0.cold", "work" },
		{ "work.lto_priv.12", "work" },
		{ "work.llvm.8401AB", "work" },
		{ "memcpy@@GLIBC_2.14", "memcpy" },
		{ "_Z1fi@GLIBCXX_3.4", "f(int)" },
		{ "_Z1fi@plt", "f(int)@plt" },
		{ "_ZN3geo4areaEi.cold", "geo::area(int)" },
		{ "geo::area(int) [clone .isra.0]", "geo::area(int)" },
		{ "_ZN3app3hot17h0123456789abcdefE", "app::hot<u32>", "hot<u32>" },
		{ "_ZN3app3hot17h0123456789abcdefE.llvm.77", "app::hot" },
		{ "app::hot::h0123456789abcdef", "app::hot" },
		{ "_RINvCs1234_3app3hotmEB2_", "app::hot::<u32>", "hot<u32>" },
		/* These only look like clones. */
		{ "main.main.func1", "main.main.func1" },
		{ "strings.cold.Trim", "strings.cold.Trim" },
		{ "main._omp_fn.0", "main._omp_fn.0" },
		{ "_Zebra", "_Zebra" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *name = demangle_function(cases[i][0], cases[i][2]);
		char *again = demangle_function(name, NULL);

		assert_string_equal(name, cases[i][1]);
		assert_string_equal(again, name);
		free(name);
		free(again);
	}
}

TEST(paths_lose_the_root_of_the_build)
{
	static const char *const cases[][3] = {
		{ "/home/u/app/src/a", "util.c", "a/util.c" },
		{ "/home/u/app/src/b", "../b/./util.c", "b/util.c" },
		{ "/home/u/app/out", "/home/u/app/include/x.h", "../include/x.h" },
		{ "/home/u/app/out", "/usr/include/stdio.h", "/usr/include/stdio.h" },
		{ "./build", "./build/../lib/x.c", "lib/x.c" },
	};
	struct source_roots roots = { 0 };

	source_roots_add_unit(&roots, "/home/u/app/src/a", "util.c");
	source_roots_add_unit(&roots, "/home/u/app/out", "/home/u/app/src/b/util.c");
	source_roots_add_unit(&roots, "/home/u/.conan/zlib", "inflate.c");
	source_roots_add_unit(&roots, "/opt/vendor", "blas.c");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *path = source_path_shorten(&roots, cases[i][0], cases[i][1]);

		assert_string_equal(path, cases[i][2]);
		free(path);
	}
	source_roots_free(&roots);
}

/* The p-values are from NumPy and SciPy, by the steps in gpusymdiff(1). The third is the
 * exact binomial test of 300 against 359. */
TEST(the_test_agrees_with_another_implementation)
{
	static const double counts[][6] = {
		{ 400, 430, 385, 610, 575, 640 }, { 300, 260, 345, 310, 280, 295 },
		{ 100, 101, 99, 120, 118, 121 },  { 20, 0, 45, 3, 30, 9 },
		{ 0, 0, 0, 14, 9, 12 },		  { 1, 2, 0, 3, 1, 2 },
	};
	static const double expected[] = { 0.000913673894, 1, 0.0237880740, 1, 0.000226685551 };
	struct count_pair pairs[COUNT_OF(counts)] = { 0 };
	struct change changes[COUNT_OF(counts)];

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		for (int run = 0; run < 6; run++)
			count_series_add(run < 3 ? &pairs[i].base : &pairs[i].head, counts[i][run]);
	moderated_test(pairs, COUNT_OF(pairs), changes);
	for (size_t i = 0; i < COUNT_OF(expected); i++)
		assert_near(changes[i].p_value, expected[i], 1e-6);
	assert_true(isinf(changes[4].estimate));
	assert_true(isnan(changes[5].p_value));
}

#define FUNCTIONS 40
#define TRIALS 500

static double noisy_count(struct random *r, double mean, double spread)
{
	double rate = mean * exp(spread * random_normal(r) - spread * spread / 2);

	return fmax(round(rate + sqrt(rate) * random_normal(r)), 0);
}

struct tallies {
	int false_alarms, found, covered;
};

/* Function 1 grows by half in the head, and no other changes. */
static struct tallies simulate(struct random *r, int runs, double spread)
{
	struct tallies t = { 0 };

	for (int trial = 0; trial < TRIALS; trial++) {
		struct count_pair pairs[FUNCTIONS] = { 0 };
		struct change changes[FUNCTIONS];
		bool alarm = false;

		for (int i = 0; i < FUNCTIONS * runs; i++) {
			int f = i % FUNCTIONS;
			double mean = 600.0 / (f + 1);

			count_series_add(&pairs[f].base, noisy_count(r, mean, spread));
			count_series_add(&pairs[f].head,
					 noisy_count(r, f == 1 ? 1.5 * mean : mean, spread));
		}
		moderated_test(pairs, FUNCTIONS, changes);
		for (int f = 0; f < FUNCTIONS; f++)
			alarm |= f != 1 && changes[f].p_value <= SIGNIFICANCE;
		t.false_alarms += alarm;
		t.found += changes[1].p_value <= SIGNIFICANCE;
		t.covered += changes[1].low <= 50 && 50 <= changes[1].high;
	}
	return t;
}

TEST(false_alarms_are_rare_and_real_changes_are_found)
{
	static const struct {
		int runs;
		double spread, least_found;
	} cases[] = { { 2, 0, 0.8 }, { 3, 0.15, 0 }, { 5, 0.03, 0.99 }, { 20, 0.15, 0.99 } };
	struct random r = { .state = 6 };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct tallies t = simulate(&r, cases[i].runs, cases[i].spread);

		/* 5% and 95%, with room for the trials' own noise. */
		assert_in_range(t.false_alarms, 0, 0.07 * TRIALS);
		assert_in_range(t.covered, 0.9 * TRIALS, TRIALS);
		assert_in_range(t.found, cases[i].least_found * TRIALS, TRIALS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_become_the_names_that_were_written),
		cmocka_unit_test(paths_lose_the_root_of_the_build),
		cmocka_unit_test(the_test_agrees_with_another_implementation),
		cmocka_unit_test(false_alarms_are_rare_and_real_changes_are_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
