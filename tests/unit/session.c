/* The recording loop, on a table of sources of this test's own. */
#include <fcntl.h>
#include <semaphore.h>
#include <unistd.h>

#include "record/session/session.h"
#include "record/source/core/source_api.h"
#include "tests/unit/memory_log.h"

#define TICKS_WHILE_BLOCKED 20

struct stand_in {
	struct source source;
	int stream;
	uint64_t reads;
};

static sem_t unblocked;
static int enough[2];
static _Atomic bool is_blocked;
static int ticks_while_blocked;

/* Its second read returns only once the quick source has ticked for a while. */
static void slow_read(struct source *src, int64_t now_ns)
{
	struct stand_in *s = (struct stand_in *)src;

	if (++s->reads == 2) {
		is_blocked = true;
		sem_wait(&unblocked);
		source_put_value(
			src,
			source_add_stream(src, &(struct stream){ .name = "late" }, OFFER_DEFAULT),
			now_ns, number_from_uint(7));
		assert_int_equal(write(enough[1], "", 1), 1);
	}
	source_put_value(src, s->stream, now_ns, number_from_uint(s->reads));
}

static void quick_read(struct source *src, int64_t now_ns)
{
	struct stand_in *s = (struct stand_in *)src;

	source_put_value(src, s->stream, now_ns, number_from_uint(++s->reads));
	if (is_blocked && ++ticks_while_blocked == TICKS_WHILE_BLOCKED)
		sem_post(&unblocked);
}

static void close_stand_in(struct source *src)
{
	free(src);
}

static int open_stand_ins(struct setup *setup, struct error *err)
{
	static const struct source_ops ops[] = {
		{ .name = "slow", .read = slow_read, .close = close_stand_in },
		{ .name = "quick", .read = quick_read, .close = close_stand_in },
	};

	(void)err;
	for (size_t i = 0; i < COUNT_OF(ops); i++) {
		struct stand_in *s = xcalloc(1, sizeof(*s));

		setup_add_source(setup, &s->source, &ops[i]);
		s->source.has_thread = i == 0;
		s->stream = source_add_stream(&s->source, &(struct stream){ .name = ops[i].name },
					      OFFER_DEFAULT);
	}
	setup_unavailable(setup, "dev*.power", "it is locked; use the key");
	return 0;
}

/* This takes the place of table.c's. */
source_open_fn *const source_table[] = { open_stand_ins, NULL };

static void fail_on_warning(const char *text)
{
	fail_msg("%s", text);
}

static struct session *open_with(struct record_options *o, const char *list, struct error *err)
{
	*o = (struct record_options){ .interval_ns = NS_PER_MS };
	assert_int_equal(record_options_take(o, 'e', list, err), 0);
	return session_open(&(struct session_setup){ o, NULL, -1, .warn = fail_on_warning }, err);
}

static char *record_until(struct session *s, int64_t until_ns, int fd)
{
	struct bytes bytes = { 0 };
	struct backpressure_output output = { log_writer_new(write_to_memory, &bytes), NS_PER_MS,
					      NULL, 0, false };
	struct error err;

	assert_int_equal(session_attach(s, NULL, false, &err), 0);
	session_begin(s, &output, NULL);
	assert_int_equal(session_wait(s, until_ns, fd), fd < 0 ? SESSION_DEADLINE : SESSION_READY);
	assert_int_equal(session_end(s, &err), 0);
	session_detach(s);
	log_writer_free(output.log);

	struct transcript t = transcribe(bytes.data, bytes.size, bytes.size);
	assert_int_equal(t.damage, 0);
	free(bytes.data);
	return t.text;
}

TEST(a_blocked_source_holds_back_the_watermark_and_nothing_else)
{
	struct record_options o;
	struct error err;

	sem_init(&unblocked, 0, 0);
	assert_int_equal(pipe(enough), 0);

	struct session *s = open_with(&o, "default", &err);
	char *text = record_until(s, clock_ns(CLOCK_MONOTONIC) + 20 * NS_PER_S, enough[0]);
	/* The writer warns of what comes behind the watermark. */
	assert_null(strstr(text, note_kind_name(NOTE_WARNING)));
	assert_non_null(strstr(text, note_kind_name(NOTE_MISSED_TICKS)));
	assert_non_null(strstr(text, " late=7\n"));
	assert_non_null(strstr(text, " slow=3\n"));
	free(text);

	text = record_until(s, 1, -1);
	assert_non_null(strstr(text, " slow="));
	assert_non_null(strstr(text, " quick="));
	assert_null(strstr(text, " late="));
	free(text);
	session_close(s);
	record_options_free(&o);
}

TEST(a_request_that_cannot_be_met_gets_the_reason)
{
	static const char *const cases[][2] = {
		{ "dev0.power", "use the key" },
		{ "dev0.*", "use the key" },
		{ "quick,*.power", "use the key" },
		{ "dev*.clock", "there are: slow, quick" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct record_options o;
		struct error err;

		assert_null(open_with(&o, cases[i][0], &err));
		assert_non_null(strstr(err.text, cases[i][1]));
		record_options_free(&o);
	}
}

TEST(lists_split_outside_groups_and_terms)
{
	static const char *const items[] = { "a",	"{b,c/x=1,y/}:u", "pmu/a=1,b=2/u",
					     "file:/x", "file:y/z",	  "d" };
	struct record_options o = { 0 };
	struct error err;

	assert_int_equal(record_options_take(&o, 'e',
					     "a,{b,c/x=1,y/}:u,pmu/a=1,b=2/u,file:/x,file:y/z, d",
					     &err),
			 0);
	assert_int_equal(o.requests.count, COUNT_OF(items));
	for (size_t i = 0; i < COUNT_OF(items); i++)
		assert_string_equal(o.requests.items[i], items[i]);
	record_options_free(&o);
}

static void put_phase(struct backpressure *j, int64_t time_ns, const char *name)
{
	backpressure_put_label(
		j, &(struct label){ .time_ns = time_ns, .kind = LABEL_PHASE, .name = name });
}

TEST(labels_lost_to_a_stall_leave_the_phase_unknown_and_not_wrong)
{
	static const char filler[1 << 17];
	struct bytes bytes = { 0 };
	struct backpressure j = { 0 };
	struct error err;
	int stalled[2];

	assert_int_equal(pipe(stalled), 0);
	fcntl(stalled[1], F_SETPIPE_SZ, 4096);

	struct out *out = out_open(NULL, NULL, 0, &err);
	out->fd = stalled[1];
	struct backpressure_output output = { log_writer_new(write_to_memory, &bytes), 0,
					      writer_thread_open(out, NULL, NULL, &err), 100,
					      false };
	log_begin_run(output.log, 0, 0);
	backpressure_begin(&j, &output);
	put_phase(&j, 1, "kept");
	writer_thread_write(output.writer_thread, filler, sizeof(filler), &err);
	backpressure_check_room(&j, 2);
	put_phase(&j, 3, "lost");
	put_phase(&j, 4, "latest");
	for (size_t left = sizeof(filler); left; left--)
		assert_int_equal(read(stalled[0], &(char){ 0 }, 1), 1);
	assert_true(writer_thread_wait(output.writer_thread, 20 * NS_PER_S));
	backpressure_check_room(&j, 5);
	assert_int_equal(log_end_run(output.log, 6, &err), 0);

	struct transcript t = transcribe(bytes.data, bytes.size, bytes.size);
	assert_non_null(strstr(t.text, "1 phase kept \n3 lost (unknown) \n4 phase latest \n"));
	assert_int_equal(j.left_out_in_all, 2);
	free(t.text);
	free(bytes.data);
	backpressure_free(&j);
	writer_thread_close(output.writer_thread);
	log_writer_free(output.log);
	out_close(out, 0, &err);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_blocked_source_holds_back_the_watermark_and_nothing_else),
		cmocka_unit_test(a_request_that_cannot_be_met_gets_the_reason),
		cmocka_unit_test(lists_split_outside_groups_and_terms),
		cmocka_unit_test(labels_lost_to_a_stall_leave_the_phase_unknown_and_not_wrong),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
