/* What is written is what is read, in time order. */
#include "common/log/record.h"
#include "tests/unit/memory_log.h"

static struct bytes memory;
static struct log_writer *w;
static struct error err;

static int begin(void **state __attribute__((unused)))
{
	memory = (struct bytes){ 0 };
	w = log_writer_new(write_to_memory, &memory);
	log_begin_run(w, 0, 0);
	return 0;
}

static int end(void **state __attribute__((unused)))
{
	log_writer_free(w);
	free(memory.data);
	return 0;
}

static void put(uint32_t stream, int64_t time_ns, const char *value)
{
	struct number n;

	assert_true(number_parse(value, &n));
	log_put_value(w, stream, time_ns, n);
}

static void expect(const char *text)
{
	for (size_t read_size = 1; read_size < 10000; read_size *= 4096) {
		struct transcript t = transcribe(memory.data, memory.size, read_size);

		assert_string_equal(t.text, text);
		assert_int_equal(t.damage, 0);
		assert_int_equal(t.err.status, STATUS_OK);
		free(t.text);
	}
}

TEST(every_kind_of_record_comes_back)
{
	const struct sample_tag tag = { "lod", "3" };
	const struct stack_frame frames[] = { { 0x1010, 1, 7, "hot", "a.c", true },
					      { .address = 0x20 } };

	log_begin_run(w, 1700000000000000000, 5);
	log_set_tag(w, "variant", "old");
	log_set_info(w, "host", "node%d", 1);
	log_set_result(w, "wall", "s", number_decimal(125, -2));
	log_add_mapping(
		w, &(struct mapping){ .path = "/bin/app", .build_id = "ab12", .start = 0x1000 });
	log_add_stream(w, &(struct stream){ .name = "pstate", .kind = KIND_STATE });
	log_add_stream(w, &(struct stream){ .name = "cycles",
					    .kind = KIND_COUNTER,
					    .form = FORM_MULTIPLEXED });
	log_put_sample(
		w, &(struct sample){ 8, { .digits = 900 }, "cycles", 1, 2, &tag, 1, frames, 2 });
	log_put_clocks(w, &(struct clock_pair){ 7, -3, 12 });
	log_put_note(w, &(struct note){ 6, NOTE_MISSED_TICKS, 4, NULL });
	log_put_label(w,
		      &(struct label){
			      .time_ns = 5, .kind = LABEL_BEGIN, .name = "step", .track = "42" });
	log_put_missing(w, 1, 4, MISSING_ASLEEP);
	log_put_reading(w, &(struct reading){ .time_ns = 3,
					      .stream = 1,
					      .estimated = true,
					      .value.digits = 10,
					      .extra = { { .digits = 4 }, { .digits = 4 } } });
	log_put_reading(w, &(struct reading){ .time_ns = 2, .state = "P8" });
	log_put_reading(w, &(struct reading){ .time_ns = 1, .state = "P0" });
	assert_int_equal(log_end_run(w, 9, &err), 0);
	expect("run 1 1700000000000000000 5\nattribute 0 variant old 0\nattribute 1 host node1 0\n"
	       "attribute 2 wall s 1.25\nmapping /bin/app ab12 1000\n"
	       "1 pstate=P0\n2 pstate=P8\n3 cycles=10,4,4~\n4 cycles=asleep\n5 begin step 42\n"
	       "6 missed_ticks 4\n7 clocks -3 12\n"
	       "8 sample 900 cycles 1/2 lod=3 [1 1010 hot a.c:7 inlined] [0 20  :0]\nend 9\n");
}

TEST(numbers_of_any_size_are_exact)
{
	log_add_stream(w, &(struct stream){ .name = "a" });
	log_add_stream(w, &(struct stream){ .name = "b" });
	put(0, 1, "18446744073709551615");
	put(0, 2, "-1e-300");
	put(0, 3, "0.1");
	put(1, 4, "9223372036854775807");
	put(1, 5, "-9223372036854775807");
	put(1, 6, "1e3");
	log_end_run(w, 0, &err);
	expect("run 1 0 0\n1 a=18446744073709551615\n2 a=-1e-300\n3 a=0.1\n"
	       "4 b=9223372036854775807\n5 b=-9223372036854775807\n6 b=1000\nend 6\n");
}

TEST(nothing_is_given_before_its_watermark)
{
	struct log_event e;

	log_add_stream(w, &(struct stream){ .name = "a" });
	put(0, 10, "1");
	put(0, 30, "3");
	log_set_watermark(w, 15);
	log_flush(w, &err);

	size_t first_flush = memory.size;
	log_put_label(w, &(struct label){ .time_ns = 20, .kind = LABEL_PHASE, .name = "late" });
	log_end_run(w, 0, &err);
	expect("run 1 0 0\n10 a=1\n20 phase late \n30 a=3\nend 30\n");

	struct memory_input input = { cursor_over(memory.data, memory.size), 1 };
	struct log_reader *r = log_reader_new("log", read_from_memory, &input, 0);
	while (log_next(r, &e, &err) > 0 && e.type != LOG_PROGRESS)
		assert_true(e.time_ns <= 10);
	assert_int_equal(e.time_ns, 15);
	assert_int_equal(input.rest.at - memory.data, first_flush);
	log_reader_free(r);
}

TEST(what_breaks_the_watermark_is_kept_and_noted)
{
	log_set_watermark(w, 50);
	log_put_label(w, &(struct label){ .time_ns = 20, .kind = LABEL_PHASE, .name = "late" });
	log_end_run(w, 60, &err);
	expect("run 1 0 0\n50 phase late \n60 warning 1\nend 60\n");
}

TEST(logs_laid_end_to_end_are_one_log)
{
	log_add_stream(w, &(struct stream){ .name = "a" });
	put(0, 1, "7");
	log_end_run(w, 2, &err);

	uint8_t *copy = xmemdup(memory.data, memory.size);
	bytes_add(&memory, copy, memory.size);
	free(copy);
	expect("run 1 0 0\n1 a=7\nend 2\nrun 2 0 0\n1 a=7\nend 2\n");
}

static uint64_t scramble(uint64_t seed)
{
	return next_random(&seed) >> 1;
}

/* Enough bytes, with no watermark, that the reader must use its temporary file. */
TEST(a_long_run_in_any_order_comes_back_sorted)
{
	enum { STREAMS = 4, ROWS = 200000, SHUFFLED_FROM = ROWS - 20011 };
	uint64_t seen = 0;
	struct log_event e;

	for (int i = 0; i < STREAMS; i++)
		log_add_stream(w, &(struct stream){ .name = "s" });
	for (uint64_t i = 0; i < ROWS; i++) {
		uint64_t row =
			i < SHUFFLED_FROM ? i : SHUFFLED_FROM + i * 7919 % (ROWS - SHUFFLED_FROM);

		for (uint64_t time = row * STREAMS; time < (row + 1) * STREAMS; time++)
			log_put_value(w, time % STREAMS, (int64_t)time,
				      number_from_uint(scramble(time)));
	}
	log_end_run(w, 0, &err);
	assert_true(memory.size > 5 << 20);

	struct memory_input input = { cursor_over(memory.data, memory.size), INT32_MAX };
	struct log_reader *r = log_reader_new("log", read_from_memory, &input, 0);
	while (log_next(r, &e, &err) > 0) {
		assert_int_not_equal(e.type, LOG_DAMAGE);
		if (e.type != LOG_READING)
			continue;
		assert_int_equal(e.time_ns, seen);
		assert_int_equal(e.readings.stream, seen % STREAMS);
		assert_int_equal(readings_at(&e.readings, 0).value.digits, scramble(seen++));
	}
	assert_int_equal(seen, STREAMS * ROWS);
	log_reader_free(r);
}

#define FENCE_NS 12345

/*
 * A checksum of each stream's readings in order, and of where among them the labels and the fence
 * came. It counts the blocks too.
 */
static uint64_t digest(const struct block_fences *bulk, size_t *blocks)
{
	struct memory_input input = { cursor_over(memory.data, memory.size), INT32_MAX };
	struct log_reader *r = log_reader_new("log", read_from_memory, &input, 0);
	uint64_t sums[4] = { 0 }, places = 0;
	int64_t progress_ns = 0;
	bool is_past_fence = false;
	struct log_event e;

	if (bulk)
		log_reader_read_in_bulk(r, bulk);
	for (*blocks = 0; log_next(r, &e, &err) > 0; *blocks += e.type == LOG_READING) {
		bool passes_fence =
			e.type == LOG_READING && e.time_ns >= FENCE_NS && !is_past_fence;

		if (e.type == LOG_PROGRESS)
			progress_ns = e.time_ns;
		if (e.type == LOG_LABEL || passes_fence)
			places = scramble(places + sums[0] + sums[1] + sums[2] + sums[3]);
		is_past_fence |= passes_fence;
		for (size_t i = 0; e.type == LOG_READING && i < e.readings.count; i++) {
			struct reading one = readings_at(&e.readings, i);

			assert_true(one.time_ns >= progress_ns);
			sums[one.stream] = scramble(sums[one.stream] + (uint64_t)one.time_ns * 31 +
						    one.value.digits + one.missing);
		}
	}
	log_reader_free(r);
	return places + sums[0] + sums[1] + sums[2] + sums[3];
}

static void expect_the_same_in_bulk(size_t most_blocks)
{
	size_t blocks;
	uint64_t one_by_one = digest(NULL, &blocks);

	assert_int_equal(digest(&(struct block_fences){ true, { FENCE_NS } }, &blocks), one_by_one);
	assert_in_range(blocks, 1, most_blocks);
}

TEST(a_stream_in_records_that_overlap_keeps_its_order_in_bulk)
{
	log_add_stream(w, &(struct stream){ .name = "s" });
	for (int64_t pass = 0; pass < 3; pass++) {
		for (int64_t time_ns = 1000 * pass + pass; time_ns < 9000 * (pass + 1);
		     time_ns += 3)
			log_put_value(w, 0, time_ns, number_from_int(time_ns));
		log_flush(w, &err);
	}
	log_end_run(w, 0, &err);
	/* Only the last third, which one record has to itself, can come in blocks. */
	expect_the_same_in_bulk(3000 + 2 * 6000 - 1000 + 20);
}

TEST(a_skipped_stream_is_not_given)
{
	struct log_event e;
	int64_t sum = 0;

	for (int i = 0; i < 3; i++)
		log_add_stream(w, &(struct stream){ .name = "s" });
	for (int64_t row = 1; row <= 2000; row++)
		for (uint32_t stream = 0; stream < 3; stream++)
			log_put_value(w, stream, row + (stream == 2), number_from_int(row));
	log_end_run(w, 0, &err);

	struct memory_input input = { cursor_over(memory.data, memory.size), INT32_MAX };
	struct log_reader *r = log_reader_new("log", read_from_memory, &input, 0);
	log_reader_read_in_bulk(r, NULL);
	while (log_next(r, &e, &err) > 0) {
		if (e.type == LOG_STREAM && e.stream.id != 1)
			log_event_skip_stream(&e);
		for (size_t i = 0; e.type == LOG_READING && i < e.readings.count; i++) {
			assert_int_equal(e.readings.stream, 1);
			sum += e.readings.numbers[0].digits[i];
		}
	}
	assert_int_equal(sum, 2000 * 2001 / 2);
	assert_int_equal(e.time_ns, 2001);
	log_reader_free(r);
}

TEST(reading_in_bulk_gives_the_same)
{
	uint64_t seed = 5;

	for (int i = 0; i < 4; i++)
		log_add_stream(w, &(struct stream){ .name = "s" });
	for (int64_t row = 0, time_ns = 0; row < 30000; row++, time_ns += next_random(&seed) % 3) {
		log_set_watermark(w, time_ns);
		for (uint32_t stream = 0; stream < (row % 700 ? 3 : 4); stream++)
			log_put_reading(
				w, &(struct reading){ .time_ns = time_ns,
						      .stream = stream,
						      .missing = next_random(&seed) % 500 == 0,
						      .value.digits = next_random(&seed) % 1000 });
		if (row % 900 == 0)
			log_put_label(w, &(struct label){ .time_ns = time_ns,
							  .kind = LABEL_PHASE,
							  .name = "p" });
	}
	log_end_run(w, 0, &err);
	/* About 180 of the 90,000 readings are missing, and each of those splits a block. */
	expect_the_same_in_bulk(1000);
}

TEST(steps_of_every_size_come_back_in_bulk)
{
	uint64_t seed = 9;
	int64_t value = 0;

	log_add_stream(w, &(struct stream){ .name = "s" });
	for (int64_t row = 0; row < 50000; row++) {
		uint64_t bits = next_random(&seed) % 100 ? 1 + (uint64_t)row / 500 % 16 : 40;

		value += (int64_t)(next_random(&seed) >> (64 - bits)) - (INT64_C(1) << (bits - 1));
		log_put_value(w, 0, row, number_from_int(3 * value));
	}
	log_end_run(w, 0, &err);
	expect_the_same_in_bulk(50000 / READINGS_MAX_COUNT + 10);
}

/* A run made by hand from gpurec-log(5), with a record of the given type that no version defines.
 */
static void write_run_with_record(uint8_t type)
{
	const uint8_t definitions[] = { 0, RECORD_RUN, 3, 0, 0, 99 };
	const uint8_t data[] = { 1, 0, type, 2, 7, 7, RECORD_END, 2, 5, 99 };
	struct frame_packer packer = { 0 };

	memory.size = 0;
	frame_pack(&packer,
		   &(struct frame){ FRAME_DEFINITIONS, FRAME_FIRST, 1, 0,
				    cursor_over(definitions, sizeof(definitions)), 0 },
		   false);
	bytes_add(&memory, packer.packed.data, packer.packed.size);
	frame_pack(
		&packer,
		&(struct frame){ FRAME_DATA, FRAME_LAST, 1, 0, cursor_over(data, sizeof(data)), 0 },
		false);
	bytes_add(&memory, packer.packed.data, packer.packed.size);
	frame_packer_free(&packer);
}

TEST(unknown_records_are_skipped_unless_required)
{
	write_run_with_record(100);
	expect("run 1 0 0\nend 5\n");

	write_run_with_record(101);
	struct transcript t = transcribe(memory.data, memory.size, 4096);
	assert_int_equal(t.err.status, STATUS_FAILED);
	assert_non_null(strstr(t.err.text, "newer gpurec"));
	free(t.text);
}

TEST(a_limit_fails_the_writer_by_name)
{
	for (int i = 0; i <= LOG_MAX_STREAMS; i++)
		log_add_stream(w, &(struct stream){ .name = "s" });
	assert_int_equal(log_end_run(w, 0, &err), -1);
	assert_non_null(strstr(err.text, "65536 streams"));
}

TEST(clocks_too_far_out_to_add_a_time_to_are_unknown)
{
	log_begin_run(w, INT64_MAX, INT64_MIN);
	log_put_clocks(w, &(struct clock_pair){ 5, INT64_MIN + 1, INT64_C(1) << 62 });
	assert_int_equal(log_end_run(w, 0, &err), 0);
	expect("run 1 0 0\n5 clocks 0 4611686018427387904\nend 5\n");
}

int main(void)
{
#define LOG_TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)
	const struct CMUnitTest tests[] = {
		LOG_TEST(every_kind_of_record_comes_back),
		LOG_TEST(clocks_too_far_out_to_add_a_time_to_are_unknown),
		LOG_TEST(numbers_of_any_size_are_exact),
		LOG_TEST(nothing_is_given_before_its_watermark),
		LOG_TEST(what_breaks_the_watermark_is_kept_and_noted),
		LOG_TEST(logs_laid_end_to_end_are_one_log),
		LOG_TEST(a_long_run_in_any_order_comes_back_sorted),
		LOG_TEST(reading_in_bulk_gives_the_same),
		LOG_TEST(steps_of_every_size_come_back_in_bulk),
		LOG_TEST(a_stream_in_records_that_overlap_keeps_its_order_in_bulk),
		LOG_TEST(a_skipped_stream_is_not_given),
		LOG_TEST(unknown_records_are_skipped_unless_required),
		LOG_TEST(a_limit_fails_the_writer_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
