#include "common/log/copy.h"
#include "tests/unit/memory_log.h"

static void write_everything(struct bytes *log)
{
	struct log_writer *w = log_writer_new(write_to_memory, log);
	struct error err = { 0 };

	for (int run = 0; run < 2; run++) {
		log_begin_run(w, 1000 + run, 2000);
		log_set_tag(w, "variant", "a");
		uint32_t state = log_add_stream(w, &(struct stream){ "p", .kind = KIND_STATE });
		struct stack_frame frame = {
			.address = 0x10,
			.mapping = log_add_mapping(w, &(struct mapping){ .path = "app" }),
		};
		log_put_reading(w, &(struct reading){ 1, state, .state = "P8" });
		log_put_label(w, &(struct label){ .time_ns = 2,
						  .kind = LABEL_PHASE,
						  .name = "load",
						  .track = "7" });
		log_put_note(w, &(struct note){ 3, NOTE_MISSED_TICKS, 2, NULL });
		log_put_clocks(w, &(struct clock_pair){ 4, 1004, 2004 });
		log_put_sample(w, &(struct sample){ 5, number_from_int(1), .frames = &frame,
						    .frame_count = 1 });
		log_put_missing(w, state, 6, MISSING_ASLEEP);
		assert_int_equal(log_end_run(w, 9, &err), 0);
	}
	log_writer_free(w);
}

TEST(a_copy_reads_as_its_original)
{
	struct bytes log = { 0 }, copy = { 0 };
	struct error err = { 0 };
	struct log_event event;

	write_everything(&log);
	struct memory_input input = { cursor_over(log.data, log.size), log.size };
	struct log_reader *r = log_reader_new("log", read_from_memory, &input, 0);
	struct log_writer *w = log_writer_new(write_to_memory, &copy);
	while (log_next(r, &event, &err) > 0)
		assert_int_equal(log_copy_event(w, &event, &err), 0);
	log_writer_free(w);
	log_reader_free(r);

	struct transcript before = transcribe(log.data, log.size, log.size);
	struct transcript after = transcribe(copy.data, copy.size, copy.size);
	assert_non_null(strstr(before.text, "run 2 1001 2000"));
	assert_string_equal(after.text, before.text);
	assert_int_equal(after.damage, 0);
	free(before.text);
	free(after.text);
	free(log.data);
	free(copy.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_copy_reads_as_its_original) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
