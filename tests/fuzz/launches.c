/* The items that a traced process sends. Whatever they are, they must make a whole log. */
#include "record/source/core/source_set.h"
#include "record/source/kernels/tracer.h"
#include "tests/fuzz/fuzz.h"

#define ZERO_NS (4 * NS_PER_S)
#define NOW_NS (6 * NS_PER_S)

static int keep_frame(void *log, const void *data, size_t size, struct error *err)
{
	(void)err;
	bytes_add(log, data, size);
	return 0;
}

static void ignore_warning(const char *text)
{
	(void)text;
}

void fuzz_launches(const char *data, size_t size)
{
	size_t words = (size < LANE_MAX_MESSAGE ? size : LANE_MAX_MESSAGE) / sizeof(uint64_t);
	AUTO_FREE struct message_head *head = xcalloc(1, sizeof(*head) + words * sizeof(uint64_t));
	struct bytes log = { 0 };
	struct source_set set = { .warn = ignore_warning,
				  .run = { .zero_ns = ZERO_NS,
					   .log = log_writer_new(keep_frame, &log) } };
	struct source_slot slot = { .set = &set };
	struct source source = { .run = &set.run, .slot = &slot };
	struct launch_output output = { .src = &source };

	*head = (struct message_head){ .time_ns = ZERO_NS, .word_count = (uint16_t)words };
	memcpy(head + 1, data, words * sizeof(uint64_t));
	log_begin_run(set.run.log, 0, ZERO_NS);
	launch_output_begin(&output);

	struct tracer *tracer = tracer_new(&output, head);
	head->time_ns = NOW_NS;
	tracer_take(tracer, head);
	REQUIRE(tracer_watermark_ns(tracer) > 0);
	tracer_finish(tracer, true);
	launch_output_flush(&output, NOW_NS - ZERO_NS);
	REQUIRE(log_end_run(set.run.log, NOW_NS - ZERO_NS, &(struct error){ 0 }) == 0);
	REQUIRE(fuzz_read_log(log.data, log.size));

	tracer_free(tracer);
	launch_output_clear(&output);
	log_writer_free(set.run.log);
	names_clear(&set.shown_warnings);
	free(log.data);
}
