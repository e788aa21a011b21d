#include "tests/unit/unit.h"

#include "common/run/visits.h"

static int take(struct visits *v, enum label_kind kind, const char *name, const char *track,
		uint32_t process)
{
	struct error err;

	return visits_take(
		v,
		&(struct label){ .kind = kind, .name = name, .track = track, .process = process },
		&err);
}

static void assert_at_call(const struct visits *v, uint32_t process, const char *track,
			   const char *expected)
{
	AUTO_FREE char *names = xstrdup("");

	for (const struct visit *r = NULL; (r = visits_at_call(v, process, track, r));)
		xappendf(&names, "%s%s", *names ? " " : "", r->label.name);
	assert_string_equal(names, expected);
}

TEST(a_call_is_in_the_ranges_of_its_thread_and_of_the_main_thread)
{
	struct visits v = { 0 };

	take(&v, LABEL_BEGIN, "step", "10", 1);
	take(&v, LABEL_BEGIN, "load", "11", 1);
	take(&v, LABEL_BEGIN, "backward", "10", 1);
	take(&v, LABEL_BEGIN, "elsewhere", "20", 2);
	assert_at_call(&v, 1, "10", "backward step");
	assert_at_call(&v, 1, "11", "load backward step");
	assert_at_call(&v, 1, "12", "backward step");
	assert_at_call(&v, 2, "21", "elsewhere");
	assert_at_call(&v, 3, "30", "");
	take(&v, LABEL_END, "step", "10", 1);
	assert_at_call(&v, 1, "12", "backward");
	take(&v, LABEL_LOST, PHASE_UNKNOWN, "", 0);
	assert_at_call(&v, 1, "11", "");
	visits_clear(&v);
}

TEST(an_end_prefers_its_own_thread_and_one_with_no_beginning_is_reported)
{
	struct visits v = { .max_open = 2 };

	take(&v, LABEL_BEGIN, "r", "1", 0);
	take(&v, LABEL_BEGIN, "r", "2", 0);
	assert_int_equal(take(&v, LABEL_BEGIN, "r", "3", 0), -1);
	assert_int_equal(take(&v, LABEL_END, "r", "1", 0), 1);
	assert_string_equal(v.oldest->label.track, "2");
	assert_int_equal(take(&v, LABEL_END, "r", "9", 0), 1);
	assert_int_equal(take(&v, LABEL_END, "r", "2", 0), 0);
	visits_clear(&v);
}

TEST(past_the_limit_the_range_that_is_never_ended_gets_the_blame)
{
	struct visits v = { .max_open = 3 };
	struct error err = { 0 };

	take(&v, LABEL_BEGIN, "epoch", "1", 0);
	take(&v, LABEL_BEGIN, "leaked", "1", 0);
	take(&v, LABEL_BEGIN, "leaked", "2", 0);
	visits_take(&v, &(struct label){ .kind = LABEL_BEGIN, .name = "ok", .track = "1" }, &err);
	assert_non_null(strstr(err.text, "is 'leaked' never ended?"));
	visits_clear(&v);
}

TEST(names_that_are_used_once_are_forgotten)
{
	struct visits v = { 0 };

	take(&v, LABEL_BEGIN, "epoch", "1", 0);
	for (int i = 0; i < 100000; i++) {
		AUTO_FREE char *name = xasprintf("step %d", i);

		take(&v, LABEL_BEGIN, name, "1", 0);
		assert_int_equal(take(&v, LABEL_END, name, "1", 0), 1);
	}
	assert_in_range(v.list_keys.count, 1, 5000);
	assert_at_call(&v, 0, "1", "epoch");
	visits_clear(&v);
}

TEST(with_numbers_folded_an_end_still_finds_its_own_beginning)
{
	struct visits v = { .fold_numbers = true };

	take(&v, LABEL_BEGIN, "request 1 of 20", "1", 0);
	take(&v, LABEL_BEGIN, "request 2", "1", 0);
	take(&v, LABEL_BEGIN, "request 3", "1", 0);
	assert_at_call(&v, 0, "1", "request # request # request # of #");
	take(&v, LABEL_END, "request 2", "1", 0);
	assert_int_equal(take(&v, LABEL_END, "request 2", "1", 0), 0);
	assert_int_equal(v.open_count, 2);
	visits_clear(&v);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_call_is_in_the_ranges_of_its_thread_and_of_the_main_thread),
		cmocka_unit_test(
			an_end_prefers_its_own_thread_and_one_with_no_beginning_is_reported),
		cmocka_unit_test(past_the_limit_the_range_that_is_never_ended_gets_the_blame),
		cmocka_unit_test(names_that_are_used_once_are_forgotten),
		cmocka_unit_test(with_numbers_folded_an_end_still_finds_its_own_beginning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
