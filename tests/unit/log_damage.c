/* A damaged log gives what is intact, says so, and never gives anything else. */
#include "tests/unit/memory_log.h"

#define FLUSHES 5

static struct bytes memory;
static size_t flush_ends[FLUSHES];
static char *whole;

/* Each flush holds a phase and 100 readings of two streams, the last with enough noise to deflate.
 */
static int write_log(void **state __attribute__((unused)))
{
	struct log_writer *w = log_writer_new(write_to_memory, &memory);
	struct error err;
	uint64_t seed = 1;

	log_begin_run(w, 1000, 2000);
	log_add_stream(w, &(struct stream){ .name = "a" });
	log_add_stream(w, &(struct stream){ .name = "b", .kind = KIND_COUNTER });
	for (int64_t flush = 0; flush < FLUSHES; flush++) {
		char phase[] = { 'p', (char)('0' + flush), '\0' };

		if (flush != 1)
			log_put_label(w, &(struct label){ .time_ns = flush * 100,
							  .kind = LABEL_PHASE,
							  .name = phase });
		for (int64_t time = flush * 100; time < (flush + 1) * 100; time++) {
			log_put_value(w, 0, time, number_from_int(time * 3));
			log_put_value(
				w, 1, time,
				number_from_uint(flush == FLUSHES - 1
							 ? next_random(&seed) % 4 * 1000000007 +
								   time % 3
							 : 5));
		}
		log_set_watermark(w, (flush + 1) * 100);
		log_flush(w, &err);
		flush_ends[flush] = memory.size;
	}
	log_end_run(w, 0, &err);
	log_writer_free(w);
	whole = transcribe(memory.data, memory.size, 4096).text;
	return 0;
}

static int free_log(void **state __attribute__((unused)))
{
	free(memory.data);
	free(whole);
	return 0;
}

/* Returns how many readings there were. */
static int expect_damage_and_nothing_wrong(const void *log, size_t size)
{
	struct transcript t = transcribe(log, size, 4096);
	const char *from = whole;
	int readings = 0;

	assert_true(t.damage || t.err.status);
	for (char *rest, *line = strtok_r(t.text, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		char wanted[100];

		if (!strchr(line, '='))
			continue;
		snprintf(wanted, sizeof(wanted), "\n%s\n", line);
		from = strstr(from, wanted);
		assert_non_null(from);
		readings++;
	}
	free(t.text);
	return readings;
}

TEST(cut_at_every_byte)
{
	for (size_t size = 0, flushes = 0; size < memory.size; size++) {
		flushes += flushes < FLUSHES && size == flush_ends[flushes];
		assert_int_equal(expect_damage_and_nothing_wrong(memory.data, size), flushes * 200);
	}
}

TEST(every_byte_altered_costs_one_frame_at_most)
{
	for (size_t i = 0; i < memory.size; i++) {
		uint8_t change = i % 2 ? 0xff : 1 << i / 2 % 8;

		memory.data[i] ^= change;
		assert_true(frame_is_recognized(memory.data, memory.size));
		assert_true(expect_damage_and_nothing_wrong(memory.data, memory.size) >=
			    (FLUSHES - 1) * 200);
		memory.data[i] ^= change;
	}
}

TEST(lost_definitions_cost_no_readings)
{
	memory.data[FRAME_HEADER_SIZE] ^= 1;
	assert_int_equal(expect_damage_and_nothing_wrong(memory.data, memory.size), FLUSHES * 200);
	memory.data[FRAME_HEADER_SIZE] ^= 1;
}

TEST(a_tail_of_zeros)
{
	uint8_t *log = memcpy(xcalloc(memory.size + 100000, 1), memory.data, flush_ends[2] + 40);

	assert_int_equal(expect_damage_and_nothing_wrong(log, memory.size + 100000), 600);
	free(log);
}

/* The text of the log less one flush, which is cut out whole so that no checksum shows it. */
static char *without_flush(int flush)
{
	struct bytes log = { 0 };

	bytes_add(&log, memory.data, flush_ends[flush - 1]);
	bytes_add(&log, memory.data + flush_ends[flush], memory.size - flush_ends[flush]);

	struct transcript t = transcribe(log.data, log.size, 4096);
	assert_int_equal(t.damage, 1);
	free(log.data);
	return t.text;
}

TEST(readings_after_a_loss_are_marked)
{
	char *text = without_flush(1);

	assert_non_null(
		strstr(text, "\n200 a=600\nafter loss\n200 b=5\nafter loss\n201 a=603\n201 b"));
	assert_null(strstr(text, PHASE_UNKNOWN));
	free(text);
}

TEST(a_lost_label_makes_the_phase_unknown_until_the_next)
{
	char *text = without_flush(2);

	assert_non_null(strstr(text, "\n200 lost (unknown) \n300 phase p3 \n"));
	free(text);
	text = without_flush(4);
	assert_non_null(strstr(text, "\n400 lost (unknown) \n400 phase p4 \n"));
	free(text);
}

TEST(a_log_after_a_torn_one_is_whole)
{
	for (size_t size = flush_ends[0]; size < memory.size; size += 7) {
		struct bytes log = { 0 };

		bytes_add(&log, memory.data, size);
		bytes_add(&log, memory.data, memory.size);

		struct transcript t = transcribe(log.data, log.size, 4096);
		const char *second = strstr(t.text, "run 2");
		assert_int_equal(t.damage, 1);
		assert_non_null(second);
		assert_string_equal(second + 5, whole + 5);
		free(t.text);
		free(log.data);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cut_at_every_byte),
		cmocka_unit_test(every_byte_altered_costs_one_frame_at_most),
		cmocka_unit_test(lost_definitions_cost_no_readings),
		cmocka_unit_test(a_tail_of_zeros),
		cmocka_unit_test(readings_after_a_loss_are_marked),
		cmocka_unit_test(a_lost_label_makes_the_phase_unknown_until_the_next),
		cmocka_unit_test(a_log_after_a_torn_one_is_whole),
	};

	return cmocka_run_group_tests(tests, write_log, free_log);
}
