/* Numbers, dates, rows and text as people save them. */
#include <stdio.h>

#include "common/value/period.h"
#include "record/import/cell.h"
#include "record/import/date.h"
#include "record/import/row.h"
#include "record/import/text.h"
#include "tests/unit/memory_log.h"

TEST(cells_give_their_numbers)
{
	/* The text, the known decimal mark, and the number with its unit. */
	static const char *const cases[][3] = {
		{ "56.12 W", "", "56.12 W" },
		{ "56,12W", "", "56.12 W" },
		{ "0,125", "", "0.125 " },
		{ "1,234", "", "ambiguous" },
		{ "1,234", ".", "1234 " },
		{ "1,234", ",", "1.234 " },
		{ "1.234", ",", "1234 " },
		{ "1.234,5", "", "1234.5 " },
		{ "1,234,567.25", "", "1234567.25 " },
		{ "12,34,567", "", "1234567 " },
		{ "1\u202f234\u202f567,5 %", "", "1234567.5 %" },
		{ "1'234.5", "", "1234.5 " },
		{ "\u221256.5", "", "-56.5 " },
		{ "1,234E+03", "", "1234 " },
		{ "18446744073709551615", "", "18446744073709551615 " },
		{ "535.161.07", "", "text" },
		{ "10.100.100.100", ".", "text" },
		{ "0x10", "", "text" },
		{ "2024-01-02", "", "text" },
		{ "1e999", "", "text" },
		{ "[N/A]", "", "missing" },
		{ "<not counted>", "", "missing" },
		{ "-", "", "missing" },
		{ "", "", "missing" },
	};
	static const char *const types[] = { NULL, "missing", "text", "ambiguous" };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct parsed_cell cell = cell_read(cases[i][0], *cases[i][1]);
		char value[NUMBER_TEXT_SIZE], seen[128];

		snprintf(seen, sizeof(seen), "%s %s", numeral(value, cell.value), cell.unit);
		assert_string_equal(cell.type == CELL_NUMBER ? seen : types[cell.type],
				    cases[i][2]);
	}
}

static int64_t stamp_ms(struct calendar *c, const char *text)
{
	struct date d;
	int64_t stamp_ns;

	if (!date_parse(text, &d))
		return -DATE_BAD;

	enum date_outcome outcome = calendar_stamp(c, d, &stamp_ns);
	return outcome == DATE_GOOD ? stamp_ns / NS_PER_MS : -(int64_t)outcome;
}

TEST(one_moment_has_many_spellings)
{
	/* 19,797 days, 13 hours, 57 minutes and 59.5 seconds after 1970 began. */
	const int64_t moment_ms = ((19797 * INT64_C(24) + 13) * 60 + 57) * 60000 + 59500;
	static const char *const spellings[] = {
		"2024/03/15 14:57:59.500",	   "2024-03-15T13:57:59.5Z",
		"2024-03-15 09:27:59,5-04:30",	   "20240315T135759.5+0000",
		"15.03.2024 14:57:59,5",	   "15/03/24 14:57:59.5",
		"3/15/2024 2:57:59.5 PM",	   "15-Mar-24 14:57:59.5",
		"March 15, 2024 6:57:59.5 am PDT", "Fri Mar 15 13:57:59.5 UTC 2024",
		"2024-03-15_14-57-59.5",	   "20240315 14:57:59.5",
	};
	static const char *const wrong[] = {
		"2024-02-30 00:00:00",	"2024-03-15 14:5", "13/13/2024 1:00",
		"2024-03-15 14:57 XYZ", "10.2.40",	   ""
	};

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	for (size_t i = 0; i < COUNT_OF(spellings); i++)
		if (stamp_ms(&(struct calendar){ 0 }, spellings[i]) != moment_ms)
			fail_msg("%s is misread", spellings[i]);
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		assert_int_equal(stamp_ms(&(struct calendar){ 0 }, wrong[i]), -DATE_BAD);
	assert_int_equal(stamp_ms(&(struct calendar){ 0 }, "01/02/2024 0:00"), -DATE_AMBIGUOUS);
}

TEST(time_goes_on_when_a_clock_goes_back_or_round)
{
	static const char *const seconds_apart[][2] = {
		{ "2024-10-27 02:59:59", "2024-10-27 02:00:00" },
		{ "2024-03-31 01:59:59", "2024-03-31 03:00:00" },
		{ "13/12/2024 23:59:59", "14/12/2024 00:00:00" },
		{ "31/01/2024 23:59:59", "01/02/2024 00:00:00" },
		{ "11:59:59 PM", "12:00:00 AM" },
		{ "59:59.5", "00:00.5" },
	};

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	for (size_t i = 0; i < COUNT_OF(seconds_apart); i++) {
		struct calendar c = { 0 };
		int64_t first_ms = stamp_ms(&c, seconds_apart[i][0]);

		assert_int_equal(stamp_ms(&c, seconds_apart[i][1]) - first_ms, 1000);
	}

	/* A day in three rows, for 300 years: past the longest run, it must not overflow. */
	struct calendar c = { 0 };
	for (int64_t row = 0; row < INT64_C(3) * 365 * 300; row++) {
		int64_t ms = stamp_ms(
			&c, (const char *[]){ "00:00:00", "08:00:00", "16:00:00" }[row % 3]);

		assert_true(ms == row * 8 * 3600 * 1000 ||
			    (row / 3 / 365 >= 73 && ms == -DATE_BAD));
	}
}

TEST(rows_give_their_cells)
{
	struct text_row row = { 0 };

	assert_true(row_split(&row,
			      " a ,[0, 0],,\xb0"
			      "C",
			      ','));
	assert_int_equal(row.cells.count, 4);
	assert_string_equal(row.cells.items[0], "a");
	assert_string_equal(row.cells.items[1], "[0, 0]");
	assert_string_equal(row.cells.items[3], "\u00b0C");
	assert_true(row_split(&row, "\"a\t\"\"b\"\"\"\t\t2", '\t'));
	assert_int_equal(row.cells.count, 3);
	assert_string_equal(row.cells.items[0], "a\t\"b\"");
	assert_false(row_split(&row, "1,\"goes on", ','));
	row_free(&row);
}

TEST(text_is_the_same_in_any_encoding_and_reads_of_any_size)
{
#define BYTES(literal)                       \
	{                                    \
		literal, sizeof(literal) - 1 \
	}
	static const struct {
		const char *data;
		size_t size;
	} files[] = {
		BYTES("ab\n\n\U0001f600\nz"),
		BYTES("\xef\xbb\xbf"
		      "ab\r\n\r\U0001f600\r\nz"),
		BYTES("\xff\xfe"
		      "a\0b\0\r\0\n\0\n\0\x3d\xd8\0\xde\n\0z\0"),
		BYTES("\0a\0b\0\n\0\n\xd8\x3d\xde\0\0\r\0z"),
		BYTES("\033[1;32mab\033[m\033[K\r\033[0m\n\n\U0001f600\nz\033[0m"),
	};
	static const char *const lines[] = { "ab", "", "\U0001f600", "z" };

	for (size_t i = 0; i < 2 * COUNT_OF(files); i++) {
		struct memory_input input = { cursor_over(files[i / 2].data, files[i / 2].size),
					      i % 2 ? 1 : 99 };
		struct text *text = text_new("file", read_from_memory, &input);
		struct error err;
		struct text_line line;

		for (size_t k = 0; k < COUNT_OF(lines); k++) {
			assert_int_equal(text_next(text, &line, &err), 1);
			assert_string_equal(line.text, lines[k]);
			assert_int_equal(line.number, k + 1);
			assert_int_equal(line.ended, k + 1 < COUNT_OF(lines));
		}
		assert_int_equal(text_next(text, &line, &err), 0);
		text_free(text);
	}
}

TEST(a_period_is_the_median_of_the_first_intervals)
{
	struct period p = { 0 };

	/* Last to first, each twice: 32 steps of 10 but for one of 500, and then steps of 1000. */
	for (int64_t i = 199; i >= 0; i--)
		period_add(&p, i / 2 <= 32 ? i / 2 * 10 + (i / 2 > 5) * 490 : i / 2 * 1000);
	assert_int_equal(period_ns(&p), 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cells_give_their_numbers),
		cmocka_unit_test(one_moment_has_many_spellings),
		cmocka_unit_test(time_goes_on_when_a_clock_goes_back_or_round),
		cmocka_unit_test(rows_give_their_cells),
		cmocka_unit_test(text_is_the_same_in_any_encoding_and_reads_of_any_size),
		cmocka_unit_test(a_period_is_the_median_of_the_first_intervals),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
