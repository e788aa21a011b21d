/* Numbers, durations, text and expressions, against the C library and arithmetic. */
#include <stdio.h>

#include "analyze/figures/expression.h"
#include "common/base/duration.h"
#include "common/cli/selection.h"
#include "common/output/escape.h"
#include "common/output/table.h"
#include "tests/unit/unit.h"

TEST(numbers_print_as_they_were_read)
{
	static const char *const cases[][2] = {
		{ "56.10", "56.1" },
		{ "-0.0", "0" },
		{ "+.5", "0.5" },
		{ "1e3", "1000" },
		{ "1.5E-7", "0.00000015" },
		{ "1e30", "1e30" },
		{ "12.5e-40", "1.25e-39" },
		{ "18446744073709551615", "18446744073709551615" },
		{ "0.123456789012345678905", "0.12345678901234567891" },
	};
	static const char *const others[] = { "",    "-",   ".",    "e5",  "1e",   "1e999",
					      "nan", "inf", "0x10", "1,5", "1.2.3" };
	char text[NUMBER_TEXT_SIZE];
	struct number n;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_true(number_parse(cases[i][0], &n));
		number_format(text, n);
		assert_string_equal(text, cases[i][1]);
	}
	for (size_t i = 0; i < COUNT_OF(others); i++)
		assert_false(number_parse(others[i], &n));
}

TEST(doubles_agree_with_the_c_library)
{
	uint64_t seed = 3;

	for (int i = 0; i < 20000; i++) {
		double value = ldexp((double)(int64_t)next_random(&seed),
				     (int)(next_random(&seed) % 140) - 120);
		char text[NUMBER_TEXT_SIZE];

		assert_true(number_to_double(number_from_double(value)) == value);
		double_format(text, value, DIGITS_DERIVED);
		assert_near(strtod(text, NULL), value, 5.001e-9);
		double_format(text, round(value), DIGITS_DERIVED);
		assert_true(fabs(value) >= 9e18 || strtod(text, NULL) == round(value));
	}
}

TEST(a_row_of_doubles_has_nine_digits_in_each)
{
	static const double values[] = { 1,	      -9.9999999996, 10,	  1234.5,
					 99999999.96, 12345678.94,   0.25,	  0,
					 NAN,	      1234567891,    -1.000000016 };
	char text[COUNT_OF(values) * NUMBER_TEXT_SIZE], expected[NUMBER_TEXT_SIZE];
	uint64_t seed = 7;

	text[doubles_format(text, values, COUNT_OF(values))] = '\0';
	assert_string_equal(text,
			    ",1,-10,10,1234.5,100000000,12345678.9,0.25,0,,1234567891,-1.00000002");
	for (int i = 0; i < 20000; i++) {
		double value = ((double)(next_random(&seed) % 900000000) + 1e8) / pow(10, i % 9);

		value = i % 2 ? -value : value;
		text[doubles_format(text, &value, 1)] = '\0';
		snprintf(expected, sizeof(expected), ",%.9g", value);
		assert_string_equal(text, expected);
	}
}

TEST(durations_need_a_unit)
{
	static const struct {
		const char *text;
		int64_t ns;
	} cases[] = { { "500us", 500000 },
		      { "0.1s", 100000000 },
		      { "2m", 120 * NS_PER_S },
		      { "1.5 h", 5400 * NS_PER_S },
		      { "0", 0 },
		      { "10", -1 },
		      { "-1s", -1 },
		      { "1day", -1 },
		      { "1e30s", -1 },
		      { "ms", -1 } };
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		int64_t ns = -1;

		assert_int_equal(duration_parse("-d", cases[i].text, 0, &ns, &err),
				 cases[i].ns < 0 ? -1 : 0);
		assert_int_equal(ns, cases[i].ns);
	}
}

static void expect_written(void (*write)(struct out *, const char *), const char *text,
			   const char *expected)
{
	static struct out o;

	o.used = 0;
	write(&o, text);
	out_char(&o, '\0');
	assert_string_equal(o.buffer, expected);
}

TEST(text_stays_text)
{
	expect_written(out_csv_text, "@a\"b", "\"'@a\"\"b\"");
	expect_written(out_csv_text, "'-1", "''-1");
	expect_written(out_csv_text, "'a", "'a");
	assert_string_equal(csv_unguard("''-1"), "'-1");
	assert_string_equal(csv_unguard("'a"), "'a");
	expect_written(out_json_text, "\"\\\n\x01\xff\xc3\xa9",
		       "\"\\\"\\\\\\n\\u0001\xef\xbf\xbd\xc3\xa9\"");
	expect_written(out_xml_text, "<&\x1b", "&#60;&#38;\xef\xbf\xbd");
	expect_written(out_markdown_text, "a|*b", "a\\|\\*b");
	expect_written(out_plain_text, "\x1b\xc2\x9b\xed\xa0",
		       "\\x1b\\x9b\xef\xbf\xbd\xef\xbf\xbd");
	assert_int_equal(text_width("\xc3\xa9\xe6\x97\xa5"), 3);
}

TEST(quantities_take_a_unit_that_suits_them)
{
	char text[QUANTITY_TEXT_SIZE];

	assert_string_equal(quantity_format(text, 0.04123, "s", 3), "41.2 ms");
	assert_string_equal(quantity_format(text, 20480, "MiB", 3), "20 GiB");
	assert_string_equal(quantity_format(text, 2.5e9, "/s", 3), "2.5 G/s");
	assert_string_equal(quantity_format(text, 1410, "MHz", 3), "1410 MHz");
}

TEST(a_list_of_streams_keeps_an_events_commas)
{
	struct selection s = { 0 };
	struct error err;

	assert_int_equal(selection_add(&s, "a/b,cpu/event=1,umask=2/u,gpu*.util", &err), 0);
	assert_int_equal(selection_offer(&s, "a/b", NULL), 0);
	assert_int_equal(selection_offer(&s, "cpu/event=1,umask=2/u", NULL), 1);
	assert_int_equal(selection_offer(&s, "x", "gpu1.util"), 2);
	assert_int_equal(selection_offer(&s, "x", NULL), -1);
	selection_free(&s);
}

TEST(expressions_follow_the_rules_of_arithmetic)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = { { "x=1+2*3", 7 },
		      { "x=(1+2)*3", 9 },
		      { "x=8/4/2", 1 },
		      { "x=1-2-3", -4 },
		      { "x = 2*-a", -20 },
		      { "x=1e-1*duration", 0.3 },
		      { "x=max( {a-b} )/4k.reads", 2 } };
	static const char *const wrong[] = { "x",     "=1",	  "x=",		  "x=1+", "x=(1",
					     "x=1 2", "x=sum(a)", "x=total(a+b)", "x={a", "x={}" };
	struct expression e;
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_int_equal(expression_parse(&e, cases[i].text, &err), 0);
		assert_near(expression_evaluate(&e, (double[]){ 10, 5 }, 3), cases[i].value, 1e-15);
		expression_free(&e);
	}
	for (size_t i = 0; i < COUNT_OF(wrong); i++) {
		assert_int_equal(expression_parse(&e, wrong[i], &err), -1);
		assert_int_equal(err.status, STATUS_USAGE);
		expression_free(&e);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_print_as_they_were_read),
		cmocka_unit_test(doubles_agree_with_the_c_library),
		cmocka_unit_test(a_row_of_doubles_has_nine_digits_in_each),
		cmocka_unit_test(durations_need_a_unit),
		cmocka_unit_test(text_stays_text),
		cmocka_unit_test(quantities_take_a_unit_that_suits_them),
		cmocka_unit_test(a_list_of_streams_keeps_an_events_commas),
		cmocka_unit_test(expressions_follow_the_rules_of_arithmetic),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
