/* Slices and merges of random logs, held against the figures of the whole. */
#include "replay/rewrite/slice.h"
#include "analyze/figures/figures.h"
#include "common/log/copy.h"
#include "common/value/unit.h"
#include "replay/rewrite/merge_write.h"
#include "tests/unit/memory_log.h"

#define PERIOD_NS (10 * NS_PER_MS)
#define STATES 3
#define ROUNDS 100

static const struct stream streams[] = {
	{ "level", .unit = "W", .scale = { 1, -3 } },
	{ "mean", .unit = "%", .kind = KIND_WINDOW_MEAN },
	{ "state", .kind = KIND_STATE },
	{ "amount", .kind = KIND_AMOUNT },
	{ "unbroken", .kind = KIND_WINDOW_MEAN, .flags = STREAM_UNBROKEN },
	{ "unbroken_amount", .kind = KIND_AMOUNT, .flags = STREAM_UNBROKEN },
	{ "instant", .kind = KIND_AMOUNT, .flags = STREAM_INSTANT },
	{ "resets", .kind = KIND_COUNTER, .scale = { 25, -1 } },
	{ "wraps", .kind = KIND_COUNTER, .wrap = { 5000 } },
	{ "dips", .kind = KIND_COUNTER, .flags = STREAM_MAY_DIP },
	{ "clocked", .unit = "s", .kind = KIND_COUNTER, .form = FORM_CLOCKED },
	{ "multiplexed", .kind = KIND_COUNTER, .form = FORM_MULTIPLEXED },
};
#define STREAMS COUNT_OF(streams)

static uint64_t seed;

static uint64_t below(uint64_t bound)
{
	return next_random(&seed) % bound;
}

static struct reading random_reading(uint32_t id, int64_t time_ns, uint64_t counts[3])
{
	static const char *const states[STATES] = { "0", "1", "2" };
	const struct stream *s = &streams[id];
	struct reading r = { time_ns, id, .value = number_from_uint(below(1000)),
			     .state = states[below(STATES)], .after_loss = !below(40) };

	if (!below(12))
		r.missing = (enum missing)(1 + below(MISSING_LOST));
	if (s->kind != KIND_COUNTER)
		return r;

	uint64_t clock = s->form && !below(5) ? 0 : 500 + below(1000);
	uint64_t running = s->form == FORM_MULTIPLEXED && !below(4) ? 0 : clock * below(3) / 2;
	counts[0] += s->form == FORM_MULTIPLEXED && !running ? 0 : below(1000);
	counts[1] += clock;
	counts[2] += running;
	/* Only a steady counter's fall is sure to be taken as a wrap. */
	if (s->wrap.digits)
		counts[0] = (4000 + 2 * (uint64_t)(time_ns / NS_PER_MS)) % s->wrap.digits;
	else if (!below(20))
		counts[0] -= below(counts[0] + 1);
	r.value = number_from_uint(counts[0]);
	r.extra[0] = number_from_uint(counts[1]);
	r.extra[1] = number_from_uint(counts[2]);
	return r;
}

/* Stamps fall on whole milliseconds, so that cuts often meet them. */
static void write_random_log(struct bytes *log)
{
	struct log_writer *w = log_writer_new(write_to_memory, log);
	uint64_t counts[STREAMS][3] = { 0 };
	int64_t next_ms[STREAMS], label_ms = (int64_t)below(30), ms = 0;
	struct error err = { 0 };

	log_begin_run(w, NS_PER_S, 0);
	for (uint32_t id = 0; id < STREAMS; id++) {
		struct stream s = streams[id];

		s.period_ns = PERIOD_NS;
		log_add_stream(w, &s);
		next_ms[id] = (int64_t)below(30);
	}
	for (; ms < 1000; ms++) {
		for (; label_ms == ms; label_ms += (int64_t)below(below(3) ? 100 : 5))
			log_put_label(w, &(struct label){ .time_ns = ms * NS_PER_MS,
							  .kind = LABEL_PHASE,
							  .name = below(2) ? "a" : "b" });
		for (uint32_t id = 0; id < STREAMS; id++) {
			while (next_ms[id] == ms) {
				struct reading r = random_reading(id, ms * NS_PER_MS, counts[id]);

				log_put_reading(w, &r);
				next_ms[id] += (int64_t)below(below(15) ? 20 : 300);
			}
		}
		if (!below(20)) {
			log_set_watermark(w, ms * NS_PER_MS);
			assert_int_equal(log_flush(w, &err), 0);
		}
	}
	assert_int_equal(log_end_run(w, ms * NS_PER_MS, &err), 0);
	log_writer_free(w);
}

static void play(const struct bytes *log, struct sink *sink, const struct block_fences *bulk)
{
	struct memory_input input = { cursor_over(log->data, log->size), log->size };
	struct log_reader *r = log_reader_new("log", read_from_memory, &input, 0);
	struct error err = { 0 };
	struct log_event event;

	if (bulk)
		log_reader_read_in_bulk(r, bulk);
	while (log_next(r, &event, &err) > 0) {
		assert_int_not_equal(event.type, LOG_NOTE); /* as of an entry that came too late */
		assert_int_equal(sink_put(sink, &event, &err), 0);
		if (event.type == LOG_PROGRESS && sink->flush)
			assert_int_equal(sink_flush(sink, &err), 0);
	}
	assert_int_equal(err.status, STATUS_OK);
	log_reader_free(r);
}

struct sums {
	double total[STREAMS], time_ns[STREAMS], state_ns[STATES];
};

struct summer {
	struct sink sink;
	struct figures figures;
	const char *scope;
	struct sums *sums;
};

static void add_scope(struct sums *sums, const struct figures *f, const struct scope *scope)
{
	for (uint32_t id = 0; id < scope->tallies.count; id++) {
		const struct tally *t = scope->tallies.items[id];
		double total = scope_figure(f, scope, id, FIGURE_TOTAL);

		sums->total[id] += isnan(total) ? 0 : total;
		sums->time_ns[id] += (double)(t->covered_ns + t->gap_ns);
		for (size_t i = 0; streams[id].kind == KIND_STATE && i < t->detail->state_ns.count;
		     i++)
			sums->state_ns[*run_state_name(f->run, id, i) - '0'] +=
				(double)t->detail->state_ns.items[i];
	}
}

static int put_to_summer(struct sink *sink, const struct log_event *event, struct error *err)
{
	struct summer *s = (struct summer *)sink;
	int rc = figures_take(&s->figures, event, err);

	for (size_t i = 0; event->type == LOG_RUN_END && i < s->figures.scopes.count; i++)
		if (!strcmp(s->figures.scopes.items[i]->name, s->scope))
			add_scope(s->sums, &s->figures, s->figures.scopes.items[i]);
	return rc;
}

static void add_sums(struct sums *sums, const struct bytes *log, const char *scope)
{
	struct summer s = { .sink.put = put_to_summer,
			    .figures.options.wants_detail = true,
			    .scope = scope,
			    .sums = sums };

	if (log->size)
		play(log, &s.sink, NULL);
	figures_free(&s.figures);
}

static void assert_same_sums(const struct sums *parts, const struct sums *whole, int round)
{
	for (size_t id = 0; id < STREAMS; id++)
		if (fabs(parts->total[id] - whole->total[id]) > 1e-8 * fmax(whole->total[id], 1) ||
		    parts->time_ns[id] != whole->time_ns[id])
			fail_msg("round %d, %s: %.12g in %.0f ns, not %.12g in %.0f ns", round,
				 streams[id].name, parts->total[id], parts->time_ns[id],
				 whole->total[id], whole->time_ns[id]);
	for (size_t i = 0; i < STATES; i++)
		if (parts->state_ns[i] != whole->state_ns[i])
			fail_msg("round %d: %.0f ns in a state, not %.0f", round,
				 parts->state_ns[i], whole->state_ns[i]);
}

struct supervisor {
	struct sink sink;
	struct log_writer *writer;
};

static int put_to_keeper(struct sink *sink, const struct log_event *event, struct error *err)
{
	return log_copy_event(((struct supervisor *)sink)->writer, event, err);
}

static int flush_nothing(struct sink *sink, struct error *err)
{
	(void)sink;
	(void)err;
	return 0;
}

static void add_slice_sums(struct sums *sums, const struct bytes *log, struct slice_options options)
{
	struct bytes part = { 0 };
	struct supervisor supervisor = { { .put = put_to_keeper, .flush = flush_nothing },
					 log_writer_new(write_to_memory, &part) };
	struct run_filter every_run = { 0 };
	struct block_fences fences = { 0 };

	options.fences = below(2) ? &fences : NULL;
	options.choice = &every_run;
	options.waits_for_run_end = below(2);
	struct sink *slicer = slice_new(&options, &supervisor.sink);
	play(log, slicer, options.fences);
	slicer->free(slicer);
	log_writer_free(supervisor.writer);
	add_sums(sums, &part, PHASE_ALL);
	free(part.data);
}

TEST(slices_by_time_add_up_to_the_whole)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct sums whole = { 0 }, parts = { 0 };
		struct bytes log = { 0 };

		seed = (uint64_t)round;
		write_random_log(&log);
		add_sums(&whole, &log, PHASE_ALL);
		for (int64_t from_ns = 0, to_ns; from_ns <= NS_PER_S; from_ns = to_ns) {
			to_ns = from_ns + (1 + (int64_t)below(below(3) ? 800 : 10)) * NS_PER_MS / 2;

			struct slice_times times = { { .kind = TIME_FROM_START, .ns = from_ns },
						     .end = { .kind = TIME_FROM_START,
							      .ns = to_ns } };
			add_slice_sums(&parts, &log, (struct slice_options){ .times = &times });
		}
		assert_same_sums(&parts, &whole, round);
		free(log.data);
	}
}

TEST(the_slices_of_a_phase_have_its_figures)
{
	static const char *const phases[] = { "a", "b", PHASE_START };

	for (int round = 0; round < ROUNDS; round++) {
		struct bytes log = { 0 };

		seed = (uint64_t)round;
		write_random_log(&log);
		for (size_t i = 0; i < COUNT_OF(phases); i++) {
			struct sums whole = { 0 }, parts = { 0 };
			struct slice_times times = { 0 };

			add_sums(&whole, &log, phases[i]);
			add_slice_sums(&parts, &log,
				       (struct slice_options){ &times, .phase = phases[i] });
			assert_same_sums(&parts, &whole, round);
		}
		free(log.data);
	}
}

struct pourer {
	struct sink sink;
	struct merge_writer merge_writer;
};

static int put_to_pourer(struct sink *sink, const struct log_event *event, struct error *err)
{
	struct merge_writer *merge_writer = &((struct pourer *)sink)->merge_writer;

	return merge_writer_event(merge_writer, merge_writer->members->list.items, event, err);
}

TEST(a_member_keeps_its_figures_in_the_middle_of_a_longer_run)
{
	struct member member = { .duration_ns = NS_PER_S, .name = "m", .offset_ns = NS_PER_S };
	struct members members = { .list = { &member, 1, 1 }, .duration_ns = 2020 * NS_PER_MS };

	for (int round = 0; round < ROUNDS; round++) {
		struct sums alone = { 0 }, merged = { 0 };
		struct bytes log = { 0 }, out = { 0 };
		struct pourer p = { .sink.put = put_to_pourer,
				    .merge_writer = { log_writer_new(write_to_memory, &out),
						      .members = &members } };
		struct error err = { 0 };

		seed = (uint64_t)round;
		write_random_log(&log);
		merge_writer_begin(&p.merge_writer);
		play(&log, &p.sink, NULL);
		assert_int_equal(log_end_run(p.merge_writer.writer, members.duration_ns, &err), 0);
		add_sums(&alone, &log, PHASE_ALL);
		add_sums(&merged, &out, PHASE_ALL);
		assert_same_sums(&merged, &alone, round);
		merge_writer_free(&p.merge_writer);
		log_writer_free(p.merge_writer.writer);
		free(log.data);
		free(out.data);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slices_by_time_add_up_to_the_whole),
		cmocka_unit_test(the_slices_of_a_phase_have_its_figures),
		cmocka_unit_test(a_member_keeps_its_figures_in_the_middle_of_a_longer_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
