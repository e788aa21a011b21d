/* DRM fdinfo, the accounts of its clients, loads that arrive in lumps, and drivers' clocks. */
#include <stdio.h>

#include "record/source/gpu/busy_counter.h"
#include "record/source/gpu/drm_clients.h"
#include "record/source/gpu/sample_clock.h"
#include "tests/unit/unit.h"

#define HEAD "drm-driver:\txe\ndrm-client-id:\t8\n"
#define MS NS_PER_MS

TEST(memory_is_resident_and_counted_once)
{
	static const struct {
		const char *text;
		uint64_t device, host;
	} cases[] = {
		{ HEAD
		  "drm-total-vram0:\t9 MiB\ndrm-resident-vram0:\t2 MiB\ndrm-resident-gtt:\t3 KiB",
		  2 << 20, 3 << 10 },
		{ HEAD "drm-memory-vram:\t4 KiB\ndrm-resident-vram:\t4 KiB\ndrm-resident-gds:\t7\n",
		  4096, 0 },
		{ HEAD "drm-memory-vram:\t4 KiB\r\ndrm-memory-gtt: \t1 KiB\r\n", 4096, 1024 },
		{ HEAD "drm-resident-system0:\t100\ndrm-resident-stolen-system0:\t1 KiB\n", 1124,
		  1124 },
		{ HEAD "drm-resident-local0:\t0\ndrm-resident-system0:\t5\n", 0, 5 },
		{ HEAD "drm-resident-stolen-local0:\t0\ndrm-resident-system0:\t5\n", 5, 5 },
		{ HEAD "drm-total-cycles-rcs:\t99\ndrm-total-memory:\t1 KiB\n", 1024, 1024 },
		{ HEAD
		  "drm-resident-gtt:\t5\ndrm-resident-a:\t1 parsec\ndrm-resident-b:\t18446744073709551615 KiB",
		  5, 5 },
	};
	struct fdinfo info;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_true(fdinfo_parse(cases[i].text, &info) && info.has_memory);
		assert_int_equal(info.device_bytes, cases[i].device);
		assert_int_equal(info.host_bytes, cases[i].host);
	}
}

TEST(engines_are_told_from_their_capacities)
{
	struct fdinfo info;

	assert_false(fdinfo_parse("pos:\t0\nflags:\t02\n", &info));
	assert_false(fdinfo_parse("drm-driver:\ti915\ndrm-engine-render:\t5 ns\n", &info));
	assert_true(fdinfo_parse(
		HEAD "drm-engine-capacity-video:\t2\ndrm-engine-video:\t7 ns\n"
		     "drm-engine-video-enhance:\t0 ns\ndrm-engine-capacity-video-enhance:\t0\n"
		     "drm-engine-copy:\t5 us\n",
		&info));
	assert_int_equal(info.engine_count, 2);
	assert_true(info.engines[0].busy_ns == 7 && info.engines[0].capacity == 2);
	assert_string_equal(info.engines[1].name, "video-enhance");
	assert_int_equal(info.engines[1].capacity, 1);
	assert_false(info.has_memory);
}

TEST(mangled_text_stays_within_bounds)
{
	static const char clean[] = HEAD
		"drm-cycles-rcs:\t1\ndrm-total-cycles-rcs:\t2\ndrm-engine-x:\t3 ns\ndrm-total-gtt:\t4 KiB\n";
	struct clients set = { 0 };
	struct client_poll poll;
	struct fdinfo info;
	uint64_t seed = 1;

	for (int round = 0; round < 5000; round++) {
		char text[20 * sizeof(clean)];

		for (size_t i = 0; i < sizeof(text) - 1; i++)
			text[i] = next_random(&seed) % 40 ? clean[i % (sizeof(clean) - 1)]
							  : (char)(1 + next_random(&seed) % 255);
		text[sizeof(text) - 1] = '\0';
		if (fdinfo_parse(text, &info))
			clients_observe(&set, &info, true, round);
		clients_sum(&set, &poll);
		assert_true(info.engine_count <= FDINFO_MAX_ENGINES && poll.all.busy_ns[0] >= 0);
	}
	clients_free(&set);
}

static void see(struct clients *set, int id, bool in_tree, int64_t time_ns, const char *lines)
{
	struct fdinfo info;
	char text[256];

	snprintf(text, sizeof(text), "drm-driver: d\ndrm-client-id: %d\n%s", id, lines);
	assert_true(fdinfo_parse(text, &info));
	clients_observe(set, &info, in_tree, time_ns);
}

static void assert_rise(struct clients *set, double all_ns, double tree_ns)
{
	struct client_poll poll;

	clients_sum(set, &poll);
	assert_near(poll.all.busy_ns[0], all_ns, 1e-12);
	assert_near(poll.tree.busy_ns[0], tree_ns, 1e-12);
}

TEST(clients_that_come_go_or_dip_make_no_jump)
{
	struct clients set = { 0 };

	see(&set, 1, false, 0, "drm-engine-e: 1000 ns");
	assert_rise(&set, 0, 0);
	see(&set, 1, false, 1, "drm-engine-e: 1010 ns");
	see(&set, 1, true, 1, "drm-engine-e: 1011 ns");
	see(&set, 2, false, 1, "drm-engine-e: 5000 ns");
	see(&set, 3, false, 1, "");
	assert_rise(&set, 10, 10);
	see(&set, 1, true, 2, "drm-engine-e: 900 ns");
	see(&set, 2, false, 2, "drm-engine-e: 5007 ns");
	see(&set, 3, false, 2, "drm-engine-e: 7000 ns");
	assert_rise(&set, 7, 0);
	see(&set, 1, true, 3, "drm-engine-e: 1015 ns");
	assert_rise(&set, 5, 5);
	see(&set, 2, false, 4, "drm-engine-e: 9000 ns");
	assert_rise(&set, 0, 0);
	clients_free(&set);
}

TEST(cycles_are_a_share_of_each_clients_own_timestamps)
{
	struct clients set = { 0 };

	see(&set, 1, true, 0, "drm-cycles-e: 0\ndrm-total-cycles-e: 0");
	see(&set, 2, false, 0, "drm-cycles-e: 50\ndrm-total-cycles-e: 10");
	assert_rise(&set, 0, 0);
	see(&set, 1, true, 100 * MS, "drm-cycles-e: 300\ndrm-total-cycles-e: 1000");
	see(&set, 2, false, 100 * MS,
	    "drm-cycles-e: 450\ndrm-total-cycles-e: 1010\ndrm-engine-capacity-e: 2");
	assert_rise(&set, 50 * MS, 30 * MS);
	/* The GPU was reset. */
	see(&set, 1, true, 200 * MS, "drm-cycles-e: 400\ndrm-total-cycles-e: 5");
	assert_rise(&set, 0, 0);
	clients_free(&set);
}

TEST(lumps_of_busy_time_keep_their_total)
{
	struct gpu_load sampled = { 0 }, late = { 0 }, overfull = { 0 };

	/* Always busy, sampled every 5 ms, and read every 1 ms. */
	for (int ms = 0; ms < 100; ms++)
		assert_int_equal(gpu_load_add(&sampled, ms % 5 ? 0 : 5 * MS, MS), MS);
	/* 300 ms of work, reported at its end. */
	for (int tick = 0; tick < 10; tick++)
		gpu_load_add(&late, tick == 3 ? 300 * MS : 0, 100 * MS);
	assert_true(late.busy_ns == 300 * MS && late.clock_ns == 1000 * MS);
	/* Jobs that overlap are not owed for ever. */
	for (int tick = 0; tick < 10; tick++)
		assert_int_equal(gpu_load_add(&overfull, 200 * MS, 100 * MS), 100 * MS);
	assert_true(gpu_load_add(&overfull, 0, 100 * MS) <= 5 * MS);
}

/* A machine that has slept for 50 s, and whose raw clock has drifted by 1 s. */
static struct clock_readings clocks_at(int64_t monotonic_ms, int64_t wall_lead_ms)
{
	return (struct clock_readings){ { [SAMPLE_REALTIME] = (monotonic_ms + wall_lead_ms) * MS,
					  [SAMPLE_BOOTTIME] = (monotonic_ms + 50000) * MS,
					  [SAMPLE_MONOTONIC] = monotonic_ms * MS,
					  [SAMPLE_RAW] = (monotonic_ms - 1000) * MS } };
}

static void learn(struct sample_clock *c, int64_t newest_ms, struct clock_readings now)
{
	sample_clock_learn(c, newest_ms * MS, &now);
}

TEST(stamps_are_placed_by_the_clock_that_they_fit)
{
	static const int64_t leads_ms[] = { 900000, 50000, 0, -1000 };

	for (size_t i = 0; i < COUNT_OF(leads_ms); i++) {
		struct sample_clock c = { 0 };

		learn(&c, 7000 - 15 + leads_ms[i], clocks_at(7000, 900000));
		assert_int_equal(c.offset_ns, -leads_ms[i] * MS);
		/* The buffer stops. A second later its last stamp would fit the raw clock. */
		learn(&c, 7000 - 15 + leads_ms[i], clocks_at(8000, 900000));
		assert_int_equal(c.state, SAMPLE_CLOCK_FOUND);
		assert_int_equal(c.offset_ns, -leads_ms[i] * MS);
	}
}

TEST(stamps_follow_a_wall_clock_that_is_set_back)
{
	struct sample_clock c = { 0 };

	learn(&c, 906990, clocks_at(7000, 900000));
	learn(&c, 907190, clocks_at(7200, 300000));
	assert_int_equal(c.offset_ns, (7200 - 907190) * MS);
	learn(&c, 307390, clocks_at(7400, 300000));
	assert_int_equal(c.state, SAMPLE_CLOCK_FOUND);
	assert_int_equal(c.offset_ns, -300000 * MS);
}

TEST(an_unknown_clock_is_placed_by_its_freshest_entry)
{
	struct sample_clock c = { 0 };

	learn(&c, 100, clocks_at(7000, 900000));
	learn(&c, 100, clocks_at(7005, 900000));
	assert_int_equal(c.state, SAMPLE_CLOCK_UNKNOWN);
	learn(&c, 120, clocks_at(7030, 900000));
	learn(&c, 320, clocks_at(7221, 900000));
	assert_int_equal(c.state, SAMPLE_CLOCK_ESTIMATED);
	assert_int_equal(c.offset_ns, (7221 - 320) * MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(memory_is_resident_and_counted_once),
		cmocka_unit_test(engines_are_told_from_their_capacities),
		cmocka_unit_test(mangled_text_stays_within_bounds),
		cmocka_unit_test(clients_that_come_go_or_dip_make_no_jump),
		cmocka_unit_test(cycles_are_a_share_of_each_clients_own_timestamps),
		cmocka_unit_test(lumps_of_busy_time_keep_their_total),
		cmocka_unit_test(stamps_are_placed_by_the_clock_that_they_fit),
		cmocka_unit_test(stamps_follow_a_wall_clock_that_is_set_back),
		cmocka_unit_test(an_unknown_clock_is_placed_by_its_freshest_entry),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
