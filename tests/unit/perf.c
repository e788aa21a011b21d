/* The perf event parser and opener. Encodings are those of perf_event_open(2). */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/perf/counters.h"
#include "tests/unit/unit.h"

static int hybrid_root, bare_root;

static struct perf_events parse(int root_fd, const char *text)
{
	struct perf_events events = { 0 };
	struct error err;

	if (perf_events_parse(&events, root_fd, text, &err) < 0)
		fail_msg("%s", err.text);
	return events;
}

static void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("no '%s' in: %s", part, text);
}

TEST(events_have_the_kernels_codes)
{
	static const struct {
		const char *text;
		bool hybrid;
		uint32_t type;
		uint64_t config, config1;
	} cases[] = {
		{ "instructions:u", false, 0, 1, 0 },
		{ "branch-misses", false, 0, 5, 0 },
		{ "cs", false, 1, 3, 0 },
		{ "LLC-load-misses", false, 3, 0x10002, 0 },
		{ "L1-dcache-stores", false, 3, 0x100, 0 },
		{ "dTLB-prefetch-misses", false, 3, 0x10203, 0 },
		{ "branch-load-misses", false, 3, 0x10005, 0 },
		{ "r10c7", false, 4, 0x10c7, 0 },
		{ "cpu_core/event=0x1c7,umask=16,edge/k", true, 4, 0x1000410c7, 0 },
		{ "cpu_core/ldlat=30,mem-loads/", true, 4, 0x1cd, 30 },
		{ "mem-loads", true, 4, 0x1cd, 3 },
		{ "cpu_core/asks,umask=2/", true, 4, 0x201, 0 },
		{ "cpu_atom/r1a8/", true, 10, 0x1a8, 0 },
		{ "cpu_atom/instructions/", true, 0, 0xa00000001, 0 },
		{ "power/config=0x1000000000100000/", true, 1, 0x1000000000100000, 0 },
		{ "sched:sched_switch:k", true, 2, 316, 0 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		int root_fd = cases[i].hybrid ? hybrid_root : bare_root;
		struct perf_events events = parse(root_fd, cases[i].text);

		assert_true(perf_item_is_event(root_fd, cases[i].text));
		assert_int_equal(events.count, 1);
		assert_string_equal(events.items[0].name, cases[i].text);
		assert_int_equal(events.items[0].encoding_count, 1);
		assert_int_equal(events.items[0].encodings[0].type, cases[i].type);
		assert_int_equal(events.items[0].encodings[0].config[0], cases[i].config);
		assert_int_equal(events.items[0].encodings[0].config[1], cases[i].config1);
		perf_events_clear(&events);
	}
}

TEST(a_list_has_groups_modifiers_and_a_part_for_each_core_type)
{
	struct perf_events events = parse(
		hybrid_root, "{cycles:p,r10c7}:u, power/energy-pkg/,cpu_core/event=1,name=mine/");
	const struct perf_event *e = events.items;

	assert_int_equal(events.count, 4);
	assert_string_equal(e[0].name, "cycles:pu");
	assert_string_equal(e[1].name, "r10c7:u");
	assert_int_equal(e[1].modifiers, PERF_MOD_USER);
	assert_true(e[0].group && e[0].group == e[1].group && !e[2].group);
	assert_int_equal(e[0].encoding_count, 2);
	assert_int_equal(e[0].encodings[0].config[0], UINT64_C(10) << 32);
	assert_int_equal(e[0].encodings[1].config[0], UINT64_C(4) << 32);
	assert_int_equal(e[1].encodings[0].type, 10);
	assert_int_equal(e[1].encodings[0].pmu.cpus.bits[0], 0x2f0);
	assert_string_equal(e[2].scale, "2.3283064365386962890625e-10");
	assert_string_equal(e[2].unit, "Joules");
	assert_int_equal(e[2].encodings[0].pmu.scope, PERF_SCOPE_DEVICE);
	assert_string_equal(e[3].name, "mine");
	assert_true(e[3].on_some_cores && !e[0].on_some_cores);
	perf_events_clear(&events);
}

TEST(bad_events_are_refused_by_name)
{
	static const char *const cases[][2] = {
		{ "cycles,instrutions", "instrutions: no such event" },
		{ "cycles,", "name is empty" },
		{ "cycles:x", "bad modifier 'x'" },
		{ "cycles:pppp", "bad modifier 'p'" },
		{ "LLC-load-", "no such event" },
		{ "r12345678901234567", "no such event" },
		{ "{cycles,{cs}}", "a group is" },
		{ "{cycles", "a group is" },
		{ "sched:nothing", "nor a tracepoint" },
		{ "nopmu/x/", "no PMU 'nopmu'" },
		{ "power/energy-pkg", "last slash" },
		{ "power//", "expected power/EVENT/" },
		{ "power/energy-ram/", "has no event 'energy-ram'" },
		{ "power/umask=1/", "has no term 'umask'" },
		{ "power/event=0x100/", "0x100 does not fit in its 8 bits" },
		{ "power/event=-1/", "not a number" },
		{ "cpu_core/asks/", "cpu_core/asks,umask=N/" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct perf_events events = { 0 };
		struct error err;

		assert_int_equal(perf_events_parse(&events, hybrid_root, cases[i][0], &err), -1);
		assert_contains(err.text, cases[i][1]);
		assert_int_equal(events.count, 0);
	}
}

TEST(a_refusal_names_its_cure)
{
	static const struct {
		struct perf_refusal refusal;
		const char *cure;
	} cases[] = {
		{ { .cause = EACCES, .paranoid = 3 }, "perf_event_paranoid=2`" },
		{ { .cause = EACCES, .paranoid = 2, .needs_kernel = true }, "paranoid=1`" },
		{ { .cause = EACCES, .paranoid = 2, .place.pid = -1 }, "paranoid=0`" },
		{ { .cause = EACCES, .paranoid = 2, .place.pid = 1 }, "its owner" },
		{ { .cause = EPERM, .paranoid = 2 }, "--cap-add PERFMON" },
		{ { .cause = EINVAL, .in_group = true }, "split the group" },
		{ { .cause = EMFILE }, "ulimit -n" },
	};
	struct perf_events events = parse(bare_root, "task-clock,instructions");
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct perf_refusal refusal = cases[i].refusal;

		refusal.event = &events.items[0];
		perf_explain(&refusal, &err);
		assert_contains(err.text, cases[i].cure);
	}
	perf_explain(&(struct perf_refusal){ .cause = ENOENT, .event = &events.items[1] }, &err);
	assert_contains(err.text, "no PMU");
	assert_contains(err.text, "task-clock");
	perf_events_clear(&events);
}

static struct perf_counters *open_on_self(struct perf_events *events)
{
	const struct perf_target self = { .threads = &(pid_t){ 0 }, .thread_count = 1 };
	struct error err;
	struct perf_counters *counters = perf_counters_open(events, &self, &err);

	if (!counters) {
		struct perf_event_attr probe = { .size = sizeof(probe),
						 .type = PERF_TYPE_SOFTWARE,
						 .exclude_kernel = 1 };

		perf_events_clear(events);
		if (syscall(SYS_perf_event_open, &probe, 0, -1, -1, 0) >= 0)
			fail_msg("%s", err.text);
		skip();
	}
	return counters;
}

TEST(software_events_are_one_read)
{
	struct perf_events events = parse(bare_root, "task-clock,page-faults,major-faults");
	struct perf_counters *counters = open_on_self(&events);
	size_t page = (size_t)getpagesize(), group_count;
	char *pages = mmap(NULL, 1000 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct perf_count counts[3];

	madvise(pages, 1000 * page, MADV_NOHUGEPAGE);
	assert_int_equal(perf_counters_enable(counters), 0);
	for (size_t i = 0; i < 1000; i++)
		pages[i * page] = 1;
	assert_int_equal(perf_counters_disable(counters), 0);
	perf_counters_read(counters, counts);
	perf_counters_groups(counters, &group_count);
	assert_int_equal(group_count, 1);
	assert_in_range(counts[1].value, 1000, 1300); /* a sanitizer's shadow pages add an eighth */
	assert_true(counts[0].value > 0 && counts[0].running_ns == counts[0].enabled_ns);
	munmap(pages, 1000 * page);
	perf_counters_close(counters);
	perf_events_clear(&events);
}

/* Of 10 ms, a thread spent 6 on one core type and 4 on the other. Scaling each would give 2,000. */
TEST(the_parts_of_a_hybrid_event_add_up_to_a_full_count)
{
	static const uint64_t words[] = { 1, 10000000, 6000000, 600, 1, 10000000, 4000000, 400 };
	struct perf_events events = parse(hybrid_root, "instructions");
	struct perf_count count;

	for (size_t i = 0; i < 2; i++) {
		events.items[0].encodings[i].type = PERF_TYPE_SOFTWARE;
		events.items[0].encodings[i].config[0] = PERF_COUNT_SW_DUMMY;
	}
	struct perf_counters *counters = open_on_self(&events);
	perf_counters_decode(counters, words, &count);
	assert_int_equal(count.value, 1000);
	assert_int_equal(count.enabled_ns, 10000000);
	assert_int_equal(count.running_ns, 10000000);
	perf_counters_close(counters);
	perf_events_clear(&events);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_have_the_kernels_codes),
		cmocka_unit_test(a_list_has_groups_modifiers_and_a_part_for_each_core_type),
		cmocka_unit_test(bad_events_are_refused_by_name),
		cmocka_unit_test(a_refusal_names_its_cure),
		cmocka_unit_test(software_events_are_one_read),
		cmocka_unit_test(the_parts_of_a_hybrid_event_add_up_to_a_full_count),
	};

	hybrid_root = open("tests/fixtures/perf/hybrid", O_PATH);
	bare_root = open("tests/fixtures/perf", O_PATH);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
