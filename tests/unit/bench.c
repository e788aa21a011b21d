#include "record/bench/calibration.h"
#include "record/bench/reported.h"
#include "record/bench/template.h"
#include "record/session/shell_quote.h"
#include "tests/unit/unit.h"

TEST(commands_split_as_a_shell_would)
{
	static const struct {
		const char *command, *words;
		bool needs_shell;
	} cases[] = {
		{ " a\tb  c ", "a b c", false },
		{ "a 'b  c' \"d'e\" f\\ g ''", "a 'b  c' 'd'\\''e' 'f g' ''", false },
		{ "a \"\\$x \\n\" '$y;|' --k=v x#y a~", "a '$x \\n' '$y;|' --k=v 'x#y' 'a~'",
		  false },
		{ "a \"$x\"", NULL, true },
		{ "a>b", NULL, true },
		{ "a *.c", NULL, true },
		{ "a ~/b", NULL, true },
		{ "a # b", NULL, true },
		{ "a\nb", NULL, true },
		{ "K=v a", NULL, true },
		{ "exit 1", NULL, true },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct command_words c = command_split(cases[i].command);
		char *joined = words_join(c.words.items);

		assert_int_equal(c.needs_shell, cases[i].needs_shell);
		if (cases[i].words)
			assert_string_equal(joined, cases[i].words);
		free(joined);
		command_words_free(&c);
	}
}

TEST(any_value_survives_any_quotes)
{
	static const char alphabet[] = "a '\"\\$`;{}v\n*#~=";
	uint64_t seed = 1;

	for (int trial = 0; trial < 2000; trial++) {
		char value[8] = "";

		for (size_t i = 0, size = next_random(&seed) % sizeof(value); i < size; i++)
			value[i] = alphabet[next_random(&seed) % (sizeof(alphabet) - 1)];

		const struct template_binding bindings[] = { { "v", value }, { 0 } };
		char *command = template_fill_command("a {v} '{v}' \"{v}\"", bindings);
		struct command_words c = command_split(command);
		assert_false(c.needs_shell);
		assert_int_equal(c.words.count, 4);
		for (size_t i = 1; i < 4; i++)
			assert_string_equal(c.words.items[i], value);
		command_words_free(&c);
		free(command);
	}
}

TEST(other_braces_stay)
{
	const struct template_binding bindings[] = { { "v", "1 2" }, { 0 } };
	char *command = template_fill_command("${v} {w} {} {v {v:raw} {{v}}", bindings);

	assert_string_equal(command, "${v} {w} {} {v 1 2 {'1 2'}");
	free(command);
}

TEST(a_report_keeps_every_digit)
{
	char text[] =
		"{\"not\": 1}\n"
		" {\"n\": 18446744073709551615, \"a\": {\"b\": [true, -2.5e3], \"s\": \"7\"},"
		" \"x\": NaN, \"y\": -inf, \"checksum\": {\"z\": 0.10, \"a\": \"\\\" 1\"}}\r\n"
		"#MP:L:1:end\n\n";
	struct reported r = { 0 };
	struct error err;

	assert_int_equal(reported_parse(&r, reported_last_line(text), &err), 1);
	assert_int_equal(r.numbers.count, 2);
	assert_true(reported_find(&r, "n")->digits == UINT64_MAX);
	assert_near(number_to_double(*reported_find(&r, "a.b.1")), -2500, 0);
	assert_string_equal(r.checksum, "{\"a\":\"\\\" 1\",\"z\":0.10}");
	assert_int_equal(reported_parse(&r, "done", &err), 0);
	assert_int_equal(reported_parse(&r, "{\"a\": 1,5}", &err), -1);
	assert_int_equal(reported_parse(&r, "{\"a\": 1, \"a\": 2}", &err), -1);
	assert_int_equal(reported_parse(&r, "{1: 2}", &err), -1);
	reported_clear(&r);
}

static enum calibration_step calibrate(struct calibration *c, double start_ns, double each_ns)
{
	enum calibration_step step;

	*c = (struct calibration){ .target_ns = 200000000, .iterations = 1 };
	do {
		double time_ns = start_ns + each_ns * (double)c->iterations;

		step = calibration_take(c, time_ns, (int64_t)time_ns);
		assert_in_range(c->trials, 1, 20);
	} while (step == CALIBRATION_TRY);
	return step;
}

TEST(calibration_reaches_the_target)
{
	static const double cases[][2] = {
		{ 1e6, 1 }, { 1e6, 1e3 }, { 5e7, 1e5 }, { 1.5e8, 1e3 }, { 0, 2e7 }
	};
	struct calibration c;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_int_equal(calibrate(&c, cases[i][0], cases[i][1]), CALIBRATION_DONE);
		assert_near(cases[i][0] + cases[i][1] * (double)c.iterations, 2e8, 0.12);
	}
	assert_int_equal(calibrate(&c, 0, 5e8), CALIBRATION_DONE);
	assert_int_equal(c.iterations, 1);
	assert_int_equal(calibrate(&c, 1e6, 0), CALIBRATION_FLAT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commands_split_as_a_shell_would),
		cmocka_unit_test(any_value_survives_any_quotes),
		cmocka_unit_test(other_braces_stay),
		cmocka_unit_test(a_report_keeps_every_digit),
		cmocka_unit_test(calibration_reaches_the_target),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
