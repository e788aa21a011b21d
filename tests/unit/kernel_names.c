/* Kernels' names as tables show them. */
#include "common/base/intern.h"
#include "common/kernel/name.h"
#include "tests/unit/unit.h"

static void assert_shown(const char *const (*cases)[2], size_t count, size_t width)
{
	AUTO_FREE const char **names = xcalloc(count, sizeof(*names));

	for (size_t i = 0; i < count; i++)
		names[i] = cases[i][0];

	char **shown = kernel_short_names(names, count, width);
	for (size_t i = 0; i < count; i++)
		assert_string_equal(shown[i], cases[i][1]);
	array_free_all((void **)shown, count);
}

TEST(mangled_names_are_demangled_and_others_are_left_alone)
{
	static const char *const cases[][2] = { { "_Z4scanILi7EEvPf", "void scan<7>(float*)" },
						{ "_Z3addPfi.kd", "add(float*, int).kd" },
						{ "_Znonsense", "_Znonsense" },
						{ "copy HtoD", "copy HtoD" } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_FREE char *name = kernel_demangle(cases[i][0]);

		assert_string_equal(name, cases[i][1]);
	}
}

TEST(only_what_tells_names_apart_is_kept)
{
	static const char *const cases[][2] = {
		{ "void a::(anonymous namespace)::scan<(int)7, b::Sum>(float*)", "scan<7,Sum>" },
		{ "std::enable_if<!T7, void>::type gemv<int>(T1)", "gemv<int>" },
		{ "void run<copy(It&)::{lambda()#3}::operator()() const::{lambda(long)#1}>(int)",
		  "run<copy(long)>" },
		{ "add(float*)", "add(float*)" },
		{ "add(int*)", "add(int*)" },
		{ "add(int*)", "add(int*)" },
		{ "one::fill(int)", "one::fill(int)" },
		{ "two::fill(int)", "two::fill(int)" },
		{ "copy HtoD (pinned)", "copy HtoD (pinned)" },
	};

	assert_shown(cases, COUNT_OF(cases), 40);
}

TEST(a_long_name_keeps_its_start_and_its_telling_part)
{
	static const char *const cases[][2] = {
		{ "void elementwise_kernel_of_some_length<4, BinaryFunctor<float, MulFunctor>>()",
		  "elementwise_kernel_o...MulFunctor>>" },
		{ "gemm_with_a_long_list_of_settings_and_so_on_tile128_stages3",
		  "gemm_with_a_long_list_...tile128..." },
		{ "gemm_with_a_long_list_of_settings_and_so_on_tile256_stages3",
		  "gemm_with_a_long_list_...tile256..." },
		{ "void vectorized_elementwise_kernel<4, GeluKernel<float>, array<char*, 2>>()",
		  "GeluKernel..." },
	};

	assert_shown(cases, COUNT_OF(cases), 35);
}

TEST(any_names_fit_and_stay_distinct)
{
	static const char *const parts[] = {
		"void ", "<",  ">", "(", ")",	     "::",     "::{lambda(",
		"}",	 ", ", "_", "1", "\xc3\xa9", "kernel", "a_long_word_of_many_letters",
		" "
	};
	uint64_t seed = 1;

	for (size_t width = 12; width < 60; width++) {
		struct names names = { 0 }, seen = { 0 };
		const char *texts[100];

		while (names.count < COUNT_OF(texts)) {
			AUTO_FREE char *name = xstrdup(next_random(&seed) & 1 ? parts[13] : "");

			for (uint64_t left = next_random(&seed) % 20; left--;)
				xappendf(&name, "%s", parts[next_random(&seed) % COUNT_OF(parts)]);

			size_t index = names_add(&names, name);
			texts[index] = names.items[index].text;
		}

		char **shown = kernel_short_names(texts, names.count, width);
		for (size_t i = 0; i < names.count; i++) {
			assert_in_range(strlen(shown[i]), 0, width);
			assert_int_equal(names_add(&seen, shown[i]), i);
		}
		array_free_all((void **)shown, names.count);
		names_clear(&names);
		names_clear(&seen);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mangled_names_are_demangled_and_others_are_left_alone),
		cmocka_unit_test(only_what_tells_names_apart_is_kept),
		cmocka_unit_test(a_long_name_keeps_its_start_and_its_telling_part),
		cmocka_unit_test(any_names_fit_and_stay_distinct),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
