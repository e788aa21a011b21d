/* Launches come back from a log as they went in, in order, and belong where their calls were. */
#include "common/run/calls.h"
#include "tests/unit/memory_log.h"

#define LAUNCHES 40000 /* more than two records */

static struct launch random_launch(uint64_t *seed, size_t index)
{
	static const char *const names[] = { "gemm", "softmax", "", "copy HtoD" };
	uint64_t bits = next_random(seed);
	int64_t start_ns = 2000 + (int64_t)(next_random(seed) % 100000) * (bits & 1 ? 1000 : 1);

	return (struct launch){
		.start_ns = start_ns,
		.duration_ns = (int64_t)(next_random(seed) >> (4 + bits % 59)),
		.call_ns = start_ns - 2000 + (int64_t)(next_random(seed) % 2500),
		.has_call = bits >> 8 & 3,
		.is_carried = bits >> 10 & 1,
		.kind = (enum launch_kind)((bits >> 12) % 3),
		.name = names[bits >> 20 & 3],
		.op = names[bits >> 22 & 3],
		.track = bits >> 24 & 1 ? "7" : "",
		.device = bits >> 25 & 1 ? "gpu0" : "gpu1",
		.process = bits >> 26 & 1 ? UINT32_MAX : 0,
		.queue = bits >> 27 & 1 ? UINT64_MAX : 7,
		.grid = { 1, (uint32_t)(bits >> 28 & 3), UINT32_MAX },
		.block = { 128, 2, 3 },
		.registers = 32,
		.bytes = index,
	};
}

static void assert_same_launch(const struct launch *got, const struct launch *put)
{
	assert_int_equal(got->time_ns, min_ns(put->start_ns, launch_call_ns(put)));
	assert_int_equal(got->start_ns, put->start_ns);
	assert_int_equal(got->duration_ns, put->duration_ns);
	assert_int_equal(launch_call_ns(got), launch_call_ns(put));
	assert_true(got->has_call == put->has_call && got->is_carried == put->is_carried);
	assert_true(got->kind == put->kind && got->count == 1 && got->queue == put->queue);
	assert_true(got->process == put->process && got->registers == put->registers);
	assert_memory_equal(got->grid, put->grid, sizeof(put->grid));
	assert_memory_equal(got->block, put->block, sizeof(put->block));
	assert_string_equal(got->name, put->name);
	assert_string_equal(got->op, put->op);
	assert_string_equal(got->track, put->track);
	assert_string_equal(got->device, put->device);
}

TEST(launches_in_any_order_are_read_whole_and_in_time_order)
{
	AUTO_FREE struct launch *put = xcalloc(LAUNCHES, sizeof(*put));
	struct bytes log = { 0 };
	struct log_writer *w = log_writer_new(write_to_memory, &log);
	struct error err = { 0 };
	uint64_t seed = 1;

	log_begin_run(w, 0, 0);
	for (size_t i = 0; i < LAUNCHES; i++) {
		put[i] = random_launch(&seed, i);
		log_put_launch(w, &put[i]);
	}
	assert_int_equal(log_end_run(w, 0, &err), 0);
	log_writer_free(w);

	struct memory_input input = { cursor_over(log.data, log.size), log.size };
	struct log_reader *r = log_reader_new("log", read_from_memory, &input, 0);
	struct log_event e;
	size_t count = 0;
	for (int64_t now_ns = 0; log_next(r, &e, &err) > 0;) {
		assert_int_not_equal(e.type, LOG_DAMAGE);
		if (e.type != LOG_LAUNCH)
			continue;
		assert_true(e.time_ns >= now_ns && e.launch.bytes < LAUNCHES);
		now_ns = e.time_ns;
		assert_same_launch(&e.launch, &put[e.launch.bytes]);
		count++;
	}
	assert_int_equal(count, LAUNCHES);
	log_reader_free(r);
	free(log.data);
}

struct owners {
	struct visits visits;
	const struct log_run *run;
	char *text;
};

static void list_owners(void *owners, const struct launch *launch)
{
	struct owners *o = owners;
	const char *phase = launch_phase(&o->visits, o->run, launch);

	xappendf(&o->text, "%s x%d in %s", launch->name, (int)launch->count, phase ? phase : "-");
	for (struct visit *range = NULL; (range = launch_range(&o->visits, launch, range));)
		xappendf(&o->text, " %s", range->label.name);
	xappendf(&o->text, "\n");
}

static void put_call(struct log_writer *w, const char *name, int64_t call_ns, int64_t start_ns,
		     const char *track)
{
	log_put_launch(w, &(struct launch){ start_ns, 5, call_ns, .has_call = true, .name = name,
					    .track = track, .process = 1 });
}

TEST(a_launch_belongs_to_what_was_open_at_its_call)
{
	struct bytes log = { 0 };
	struct log_writer *w = log_writer_new(write_to_memory, &log);
	struct error err = { 0 };

	log_begin_run(w, 0, 0);
	log_expect_phases(w);
	log_put_launch(w, &(struct launch){ .is_total = true, .count = 9, .name = "total" });
	put_call(w, "before", 5, 50, "1");
	put_call(w, "at_begin", 10, 60, "1");
	put_call(w, "skewed", 15, 8, "1");
	put_call(w, "helper", 16, 70, "2");
	put_call(w, "at_end", 20, 80, "1");
	log_flush(w, &err);
	log_put_label(w, &(struct label){ 10, LABEL_PHASE, .name = "train" });
	log_put_label(w, &(struct label){ 10, LABEL_BEGIN, "step", "1", .process = 1 });
	log_put_label(w, &(struct label){ 12, LABEL_BEGIN, "load", "2", .process = 1 });
	log_put_label(w, &(struct label){ 20, LABEL_END, "step", "1", .process = 1 });
	log_put_label(w, &(struct label){ 30, LABEL_PHASE, .name = "test" });
	log_set_watermark(w, 40);
	put_call(w, "late", 11, 90, "2");
	assert_int_equal(log_end_run(w, 100, &err), 0);
	log_writer_free(w);

	struct memory_input input = { cursor_over(log.data, log.size), log.size };
	struct log_reader *r = log_reader_new("log", read_from_memory, &input, 0);
	struct owners o = { 0 };
	struct calls calls = { .called = list_owners, .context = &o };
	for (struct log_event e; log_next(r, &e, &err) > 0;) {
		o.run = e.run;
		calls_take(&calls, &e);
		if (e.type == LOG_LABEL)
			visits_take(&o.visits, &e.label, &err);
	}
	assert_string_equal(o.text, "total x9 in -\n"
				    "before x1 in (start)\n"
				    "at_begin x1 in train step\n"
				    "skewed x1 in train step\n"
				    "helper x1 in train load step\n"
				    "at_end x1 in train\n"
				    "late x1 in (unknown)\n");
	visits_clear(&o.visits);
	log_reader_free(r);
	free(o.text);
	free(log.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(launches_in_any_order_are_read_whole_and_in_time_order),
		cmocka_unit_test(a_launch_belongs_to_what_was_open_at_its_call),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
