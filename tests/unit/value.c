/* The five kinds of value. Every expected figure is worked out from the readings beside it. */
#include "common/base/clock.h"
#include "common/value/timeline.h"
#include "common/value/unit.h"
#include "tests/unit/unit.h"

#define S NS_PER_S
#define MS NS_PER_MS
#define EXACT 1e-12

static struct timeline *tl;
static struct stream stream;
static struct tally tally;
static struct tally_detail detail;
static struct error err;
static int64_t taken_ns;

static int clean_up(void **state __attribute__((unused)))
{
	timeline_free(tl);
	tl = NULL;
	tally_detail_free(&detail);
	detail = (struct tally_detail){ 0 };
	return 0;
}

static void watch_with(struct stream s, struct meter_rules rules)
{
	clean_up(NULL);
	stream = s;
	stream.name = s.name ? s.name : "";
	stream.unit = s.unit ? s.unit : "";
	stream.scale = s.scale.digits ? s.scale : number_from_int(1);
	stream.period_ns = s.period_ns ? s.period_ns : S;
	tl = timeline_new(&rules);
	timeline_watch(tl, 0, &stream);
}

static void watch(struct stream s)
{
	watch_with(s, (struct meter_rules){ .count_gaps = true });
}

static void read_one(const struct reading *r)
{
	struct readings one = readings_of(r);

	timeline_read(tl, &one);
}

static void put3(int64_t time_ns, int64_t value, int64_t first, int64_t second)
{
	read_one(&(struct reading){ .time_ns = time_ns,
				    .value = number_from_int(value),
				    .extra = { number_from_int(first), number_from_int(second) } });
}

static void put(int64_t time_ns, int64_t value)
{
	put3(time_ns, value, 0, 0);
}

static void miss(int64_t time_ns, enum missing reason)
{
	read_one(&(struct reading){ .time_ns = time_ns, .missing = reason });
}

static void take(int64_t from_ns, int64_t until_ns)
{
	tally_detail_free(&detail);
	detail = (struct tally_detail){ 0 };
	tally_init(&tally, &detail);
	timeline_take(tl, 0, from_ns, until_ns, &tally);
	tally_finish(&tally, &stream);
	taken_ns = until_ns - from_ns;
}

static void take_run(int64_t end_ns)
{
	timeline_end(tl, end_ns, &err);
	take(0, TIMELINE_END);
	taken_ns = end_ns;
}

static double figure(enum figure which)
{
	return tally_figure(&tally, &stream, which, taken_ns);
}

TEST(a_level_is_integrated_over_time)
{
	watch((struct stream){ .unit = "W" });
	put(0, 10), put(9 * S, 10), put(10 * S, 100);
	take_run(10 * S);
	assert_near(figure(FIGURE_TOTAL), 145, EXACT);
	assert_near(figure(FIGURE_MEAN), 14.5, EXACT);
	assert_near(figure(FIGURE_MAX), 100, 0);
	assert_near(tally_percentile(&tally, 50), 10, 0);
	assert_near(tally_percentile(&tally, 96), 100, 0);
	assert_int_equal(tally.readings, 3);
}

TEST(a_level_is_bridged_unless_the_device_was_away)
{
	for (enum missing reason = MISSING_UNKNOWN; reason <= MISSING_LOST; reason++) {
		watch((struct stream){ 0 });
		put(0, 20), miss(S, reason), put(2 * S, 40);
		take_run(2 * S);
		assert_near(figure(FIGURE_MEAN), 30, EXACT);
		assert_int_equal(tally.covered_ns, reason >= MISSING_ASLEEP ? 0 : 2 * S);
		assert_int_equal(!!isnan(figure(FIGURE_TOTAL)), reason >= MISSING_ASLEEP);
	}
}

TEST(a_level_is_not_bridged_over_ten_periods)
{
	watch((struct stream){ 0 });
	put(0, 10), put(10 * S, 10), put(21 * S, 50), put(22 * S, 50);
	take_run(22 * S);
	assert_near(figure(FIGURE_TOTAL), 150, EXACT);
	assert_int_equal(timeline_gap_ns(tl, 0), 11 * S);
}

TEST(a_cell_inside_a_line_has_its_part_of_it)
{
	watch((struct stream){ 0 });
	put(0, 0), put(4 * S, 40), put(5 * S, 0);
	take(0, S);
	take(S, 2 * S);
	assert_near(figure(FIGURE_MEAN), 15, EXACT);
	assert_near(figure(FIGURE_LINEAR), 10, EXACT);
	assert_near(figure(FIGURE_HOLD), 0, 0);
	assert_near(figure(FIGURE_MAX), 20, EXACT);
	take(2 * S, 4 * S);
	take(4 * S, 5 * S);
	assert_near(figure(FIGURE_HOLD), 40, 0);
	assert_int_equal(tally.readings, 1);
}

TEST(a_window_mean_belongs_to_the_time_before_it)
{
	watch((struct stream){ .kind = KIND_WINDOW_MEAN });
	put(S, 10), put(4 * S, 50), miss(5 * S, MISSING_FAILED), put(6 * S, 20);
	take_run(6 * S);
	assert_near(figure(FIGURE_TOTAL), 10 + 150 + 20, EXACT);
	assert_near(figure(FIGURE_MEAN), 36, EXACT);
}

TEST(an_unbroken_stream_has_no_gaps)
{
	watch((struct stream){ .kind = KIND_WINDOW_MEAN, .flags = STREAM_UNBROKEN });
	put(4 * S, 10), put(5 * S, 50), put(25 * S, 2);
	take_run(25 * S);
	assert_near(figure(FIGURE_TOTAL), 40 + 50 + 40, EXACT);
	assert_near(figure(FIGURE_MEAN), 130.0 / 25, EXACT);
}

TEST(a_counter_wraps)
{
	watch((struct stream){ .kind = KIND_COUNTER,
			       .unit = "J",
			       .scale = number_decimal(1, -6),
			       .wrap.digits = 1000000 });
	put(0, 900000), put(S, 100000);
	take_run(S);
	assert_near(figure(FIGURE_MEAN), 0.2, EXACT);
}

TEST(a_counter_dips_or_is_reset)
{
	for (int dips = 0; dips < 2; dips++) {
		watch((struct stream){ .kind = KIND_COUNTER, .flags = dips ? STREAM_MAY_DIP : 0 });
		put(0, 100), put(S, 110), put(2 * S, 105), put(3 * S, 120);
		take_run(3 * S);
		assert_near(figure(FIGURE_TOTAL), dips ? 20 : 10 + 15, 0);
		assert_int_equal(tally.covered_ns, dips ? 3 * S : 2 * S);
	}
}

TEST(a_huge_counter_keeps_its_small_steps)
{
	watch((struct stream){ .kind = KIND_COUNTER });
	put(0, INT64_MAX - 3), put(S, INT64_MAX);
	take_run(S);
	assert_near(figure(FIGURE_TOTAL), 3, 0);
}

TEST(a_clocked_counter_is_a_share)
{
	watch((struct stream){ .kind = KIND_COUNTER, .form = FORM_CLOCKED });
	put3(0, 0, 0, 0), put3(S, 0, 0, 0), put3(2 * S, 300, 1000, 0), put3(3 * S, 1400, 2000, 0);
	take(0, 2 * S);
	assert_near(figure(FIGURE_MEAN), 30, EXACT);
	assert_near(figure(FIGURE_TOTAL), 0.6, EXACT);
	take(2 * S, 3 * S);
	assert_near(figure(FIGURE_MEAN), 100, EXACT);
}

TEST(a_multiplexed_count_is_scaled_and_marked)
{
	watch((struct stream){ .kind = KIND_COUNTER, .form = FORM_MULTIPLEXED });
	put3(0, 0, 0, 0), put3(S, 50, 10, 10), put3(2 * S, 50, 20, 10), put3(3 * S, 80, 30, 15);
	take(0, S);
	assert_near(figure(FIGURE_TOTAL), 50, 0);
	assert_false(tally.estimated);
	take(S, 3 * S);
	assert_near(figure(FIGURE_TOTAL), 30.0 * 20 / 5, EXACT);
	assert_true(tally.estimated);
}

TEST(an_event_that_never_ran_has_no_count)
{
	watch((struct stream){ .kind = KIND_COUNTER, .form = FORM_MULTIPLEXED });
	put3(0, 0, 0, 0), put3(S, 0, 10, 0);
	take_run(S);
	assert_true(isnan(figure(FIGURE_TOTAL)));
}

TEST(an_increase_over_a_gap_counts_only_in_totals)
{
	watch((struct stream){ .kind = KIND_COUNTER });
	put(0, 0), put(S, 10);
	assert_int_equal(timeline_settle(tl, 15 * S, &err), S);
	put(21 * S, 410);
	take(0, 11 * S);
	assert_near(figure(FIGURE_TOTAL), 10 + 200, EXACT);
	assert_near(figure(FIGURE_MEAN), 10, EXACT);
	assert_near(figure(FIGURE_MEAN_WITH_GAPS), 210.0 / 11, EXACT);
	assert_int_equal(tally.gap_ns, 10 * S);

	watch_with((struct stream){ .kind = KIND_COUNTER }, (struct meter_rules){ 0 });
	put(0, 0), put(S, 10);
	assert_int_equal(timeline_settle(tl, 11 * S, &err), S);
	assert_int_equal(timeline_settle(tl, 15 * S, &err), 15 * S);
}

TEST(reads_microseconds_apart_make_no_peak)
{
	watch((struct stream){ .kind = KIND_COUNTER,
			       .unit = "s",
			       .scale = number_decimal(1, -9),
			       .period_ns = 100 * MS });
	put(0, 0), put(100 * MS, 0), put(100 * MS + 1000, 27550), put(200 * MS, 27550),
		put(200 * MS + 1000, 55100);
	take_run(200 * MS + 1000);
	assert_near(figure(FIGURE_MAX), 100.0 * 55100 / (100 * MS + 1000), 1e-9);
	assert_near(figure(FIGURE_MIN), 0, 0);
}

TEST(amounts_with_one_stamp_add_up)
{
	watch((struct stream){ .kind = KIND_AMOUNT });
	put(0, 1), put(2 * S, 10);
	assert_int_equal(timeline_settle(tl, 2 * S, &err), 0);
	put(2 * S, 30);
	assert_int_equal(timeline_settle(tl, 3 * S, &err), 2 * S);
	take(0, S);
	assert_near(figure(FIGURE_TOTAL), 21, EXACT);
	take(S, 2 * S);
	assert_near(figure(FIGURE_MEAN), 20, EXACT);
	assert_int_equal(tally.readings, 2);
}

TEST(an_instant_amount_keeps_to_its_stamp)
{
	watch((struct stream){ .kind = KIND_AMOUNT, .flags = STREAM_INSTANT });
	put(S, 5), put(3 * S, 8);
	timeline_end(tl, 4 * S, &err);
	take(0, S);
	assert_near(figure(FIGURE_TOTAL), 0, 0);
	take(S, 3 * S);
	assert_near(figure(FIGURE_MEAN), 2.5, EXACT);
}

TEST(a_state_is_held)
{
	watch((struct stream){ .kind = KIND_STATE });
	put(0, 1), put(3 * S, 0), put(4 * S, 1);
	take_run(6 * S);
	assert_near(figure(FIGURE_HOLD), 1, 0);
	assert_int_equal(detail.state_ns.items[0], S);
	assert_int_equal(detail.state_ns.items[1], 5 * S);
}

/* The spans outgrow memory here, as when another stream holds them back. */
TEST(totals_add_up_at_any_step)
{
	for (int64_t step_ns = 777777; step_ns < 100 * S; step_ns *= 131) {
		uint64_t seed = 7;
		int64_t time_ns = 0, count = 0;
		double sum = 0;

		watch((struct stream){ .kind = KIND_COUNTER, .period_ns = MS });
		put(0, 0);
		for (int i = 0; i < 150000; i++)
			put(time_ns += (int64_t)(next_random(&seed) % (i % 5000 ? 2 * MS : S)),
			    count += (int64_t)(next_random(&seed) % 1000));
		for (int64_t from_ns = 0; from_ns <= time_ns; from_ns += step_ns) {
			take(from_ns, from_ns + step_ns);
			sum += isnan(figure(FIGURE_TOTAL)) ? 0 : figure(FIGURE_TOTAL);
		}
		assert_near(sum, (double)count, EXACT);
	}
}

TEST(percentiles_are_exact_and_then_close)
{
	for (int64_t count = 4001; count < 500000; count = count * 100 - 99) {
		watch((struct stream){ .kind = KIND_WINDOW_MEAN });
		for (int64_t i = 0; i < count; i++)
			put((i + 1) * S, 1000 + i * 7919 % count);
		take_run(count * S);
		assert_near(tally_percentile(&tally, 50), 1000 + (double)(count - 1) / 2,
			    count < 4096 ? 0 : 0.005);
		assert_near(tally_percentile(&tally, 95), 1000 + (double)(count - 1) * 95 / 100,
			    count < 4096 ? 0 : 0.005);
	}
}

/* Stream 0 gets readings one by one, and every other one is estimated, so no two form a chain. */
static void compare_blocks_with_single_readings(enum stream_kind kind)
{
	enum { BLOCKS = 6, READINGS = BLOCKS * READINGS_MAX_COUNT, STEP_NS = 7 * MS };
	static int64_t times_ns[READINGS], digits[READINGS];
	uint64_t seed = 11;
	size_t whole_cells = 0;

	watch((struct stream){
		.kind = kind, .unit = "W", .scale = number_decimal(1, -3), .period_ns = MS });
	for (uint32_t id = 1; id <= 2 + FIGURE_HOLD; id++)
		timeline_watch(tl, id, &stream);
	for (int i = 0; i < READINGS; i++) {
		times_ns[i] = (i ? times_ns[i - 1] : 0) + (i % 40 ? MS / 2 : 0) +
			      (int64_t)(next_random(&seed) % (i % 300 ? 3 : 400)) * MS / 2;
		digits[i] = (int64_t)(next_random(&seed) % 2000) - 1000;
		read_one(&(struct reading){ .time_ns = times_ns[i],
					    .estimated = i % 2,
					    .value = number_from_int(digits[i]) });
	}
	for (uint32_t id = 1; id <= 2 + FIGURE_HOLD; id++)
		for (int i = 0; i < READINGS; i += READINGS_MAX_COUNT)
			timeline_read(tl, &(struct readings){ id, READINGS_MAX_COUNT, times_ns + i,
							      .numbers[0].digits = digits + i });
	for (int64_t from_ns = 0; from_ns < times_ns[READINGS - 1]; from_ns += STEP_NS) {
		struct tally_detail other_detail = { 0 };
		struct tally other;

		take(from_ns, from_ns + STEP_NS);
		tally_init(&other, &other_detail);
		timeline_take(tl, 1, from_ns, from_ns + STEP_NS, &other);
		tally_finish(&other, &stream);
		for (enum figure f = FIGURE_MEAN; f <= FIGURE_HOLD; f++) {
			double of_tally = tally_figure(&other, &stream, f, STEP_NS), of_cell;

			assert_true(isnan(figure(f)) ? isnan(of_tally)
						     : fabs(of_tally - figure(f)) < 1e-12);
			if (timeline_take_cells(tl, 2 + f, (struct cells){ from_ns, STEP_NS, 1 }, f,
						&of_cell) &&
			    ++whole_cells)
				assert_near(of_cell, of_tally, 0);
			else
				timeline_take(tl, 2 + f, from_ns, from_ns + STEP_NS, NULL);
		}
		assert_int_equal(other.readings, tally.readings);
		assert_true(!tally.readings ||
			    tally_percentile(&other, 61.8) == tally_percentile(&tally, 61.8));
		tally_detail_free(&other_detail);
	}
	assert_true(kind != KIND_LEVEL || whole_cells > 1000);
}

TEST(blocks_give_the_same_figures_as_single_readings)
{
	compare_blocks_with_single_readings(KIND_LEVEL);
	compare_blocks_with_single_readings(KIND_WINDOW_MEAN);
	compare_blocks_with_single_readings(KIND_AMOUNT);
}

TEST(units_follow_the_kind)
{
	static const struct {
		enum stream_kind kind;
		const char *unit, *mean, *total;
	} cases[] = {
		{ KIND_LEVEL, "W", "W", "J" },		 { KIND_LEVEL, "MHz", "MHz", "MHz*s" },
		{ KIND_LEVEL, "MiB/s", "MiB/s", "MiB" }, { KIND_COUNTER, "J", "W", "J" },
		{ KIND_COUNTER, "s", "%", "s" },	 { KIND_COUNTER, "MHz*s", "MHz", "MHz*s" },
		{ KIND_AMOUNT, "", "/s", "" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct stream s = { .kind = cases[i].kind, .unit = cases[i].unit };
		char *mean = stream_mean_unit(&s), *total = stream_total_unit(&s);

		assert_string_equal(mean, cases[i].mean);
		assert_string_equal(total, cases[i].total);
		free(mean);
		free(total);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_level_is_integrated_over_time),
		cmocka_unit_test(a_level_is_bridged_unless_the_device_was_away),
		cmocka_unit_test(a_level_is_not_bridged_over_ten_periods),
		cmocka_unit_test(a_cell_inside_a_line_has_its_part_of_it),
		cmocka_unit_test(a_window_mean_belongs_to_the_time_before_it),
		cmocka_unit_test(an_unbroken_stream_has_no_gaps),
		cmocka_unit_test(a_counter_wraps),
		cmocka_unit_test(a_counter_dips_or_is_reset),
		cmocka_unit_test(a_huge_counter_keeps_its_small_steps),
		cmocka_unit_test(a_clocked_counter_is_a_share),
		cmocka_unit_test(a_multiplexed_count_is_scaled_and_marked),
		cmocka_unit_test(an_event_that_never_ran_has_no_count),
		cmocka_unit_test(an_increase_over_a_gap_counts_only_in_totals),
		cmocka_unit_test(reads_microseconds_apart_make_no_peak),
		cmocka_unit_test(amounts_with_one_stamp_add_up),
		cmocka_unit_test(an_instant_amount_keeps_to_its_stamp),
		cmocka_unit_test(a_state_is_held),
		cmocka_unit_test(totals_add_up_at_any_step),
		cmocka_unit_test(percentiles_are_exact_and_then_close),
		cmocka_unit_test(blocks_give_the_same_figures_as_single_readings),
		cmocka_unit_test(units_follow_the_kind),
	};

	return cmocka_run_group_tests(tests, NULL, clean_up);
}
