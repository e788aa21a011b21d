/*
 * Valid logs with hostile times and numbers, which mutated bytes seldom give: the input is a series
 * of calls to the writer. Its first byte picks the tool that gets the log.
 */
#include "common/base/clock.h"
#include "common/log/writer.h"
#include "tests/fuzz/fuzz.h"

#define PICK(c, table) ((table)[byte(c) % COUNT_OF(table)])

static const char *const names[] = { "a", "b", "", "wall", "0/1", "gpu0.util", "(all)", "\xff=\n" };
static const char *const units[] = { "", "s", "J", "W", "%", "MiB", "/s", "ms" };

struct author {
	struct cursor *input;
	struct log_writer *log;
	ARRAY(enum stream_kind) kinds;
	int64_t now_ns;
};

static unsigned byte(struct cursor *c)
{
	return c->at < c->end ? *c->at++ : 0;
}

/* Small, round, or at the edge of some power of two. */
static uint64_t magnitude(struct cursor *c)
{
	unsigned code = byte(c);

	if (code < 64)
		return code;
	if (code < 128)
		return (code - 64) * (uint64_t)(50 * NS_PER_MS);
	return code < 192 ? UINT64_MAX >> (code - 128) : UINT64_C(1) << (code - 192);
}

static int64_t duration_ns(struct cursor *c)
{
	uint64_t ns = magnitude(c);

	return ns > LOG_MAX_TIME_NS ? LOG_MAX_TIME_NS : (int64_t)ns;
}

static struct number number(struct cursor *c)
{
	static const int16_t exponents[] = { 0,	  0,   0,   0,	  -3,  3,    -9,  18,
					     -19, 150, 289, -300, 307, -324, 400, -400 };
	unsigned code = byte(c);

	return (struct number){ magnitude(c), exponents[code % COUNT_OF(exponents)], code >= 192 };
}

static void begin_run(struct author *a)
{
	struct cursor *c = a->input;
	int64_t wall_ns = (int64_t)magnitude(c);

	log_begin_run(a->log, wall_ns, (int64_t)magnitude(c));
	log_set_tag(a->log, "variant", names[byte(c) % 2]);
	a->kinds.count = 0;
	a->now_ns = 0;
}

static void add_stream(struct author *a)
{
	struct cursor *c = a->input;
	struct stream s = { .name = names[a->kinds.count % COUNT_OF(names)] };

	s.unit = PICK(c, units);
	s.kind = *ARRAY_ADD(a->kinds) = byte(c) % (KIND_STATE + 1);
	s.form = s.kind == KIND_COUNTER ? byte(c) % 3 : 0;
	s.flags = byte(c) % 16;
	s.scale = number(c);
	s.wrap = number(c);
	s.period_ns = duration_ns(c);
	s.update_ns = duration_ns(c);
	log_add_stream(a->log, &s);
}

static void put_reading(struct author *a, unsigned marks)
{
	struct cursor *c = a->input;
	struct reading r = { .time_ns = a->now_ns, .stream = byte(c) % a->kinds.count };

	r.missing = marks < 8 ? marks : MISSING_NO;
	r.estimated = marks == 8;
	r.after_loss = marks == 9;
	if (a->kinds.items[r.stream] == KIND_STATE)
		r.state = PICK(c, names);
	else
		r.value = number(c);
	for (size_t i = 0; i < 2 && a->kinds.items[r.stream] == KIND_COUNTER; i++)
		r.extra[i] = number(c);
	log_put_reading(a->log, &r);
}

static void put_sample(struct author *a)
{
	struct cursor *c = a->input;
	struct stack_frame frames[3] = { 0 };
	struct sample_tag tag = { "a", PICK(c, names) };
	struct sample s = { a->now_ns, number(c), .tags = &tag, .tag_count = 1, .frames = frames };

	s.frame_count = byte(c) % (COUNT_OF(frames) + 1);
	for (size_t i = 0; i < s.frame_count; i++) {
		frames[i].function = PICK(c, names);
		frames[i].file = PICK(c, names);
		frames[i].address = magnitude(c);
		frames[i].inlined = byte(c) & 1;
	}
	log_put_sample(a->log, &s);
}

static void take_step(struct author *a, struct error *err)
{
	struct cursor *c = a->input;
	unsigned code = byte(c), detail = code / 16;

	switch (code % 16) {
	case 0:
		add_stream(a);
		break;
	case 1:
		log_end_run(a->log, duration_ns(c), err);
		begin_run(a);
		break;
	case 2:
		log_put_label(a->log, &(struct label){ .time_ns = a->now_ns,
						       .kind = detail % 4,
						       .name = PICK(c, names),
						       .track = names[detail / 4 * 2] });
		break;
	case 3:
		log_set_result(a->log, names[detail % 4], units[detail / 4], number(c));
		break;
	case 4:
		log_put_clocks(a->log, &(struct clock_pair){ a->now_ns, (int64_t)magnitude(c),
							     (int64_t)magnitude(c) });
		break;
	case 5:
		log_put_note(a->log, &(struct note){ a->now_ns, detail % 4, magnitude(c), "a" });
		break;
	case 6:
		put_sample(a);
		break;
	case 7:
		log_set_watermark(a->log, a->now_ns);
		log_flush(a->log, err);
		break;
	default:
		a->now_ns = min_ns(a->now_ns + duration_ns(c), LOG_MAX_TIME_NS);
		if (a->kinds.count)
			put_reading(a, code % 16 == 8 ? detail : 15);
	}
}

static int write_memory(void *log, const void *data, size_t size, struct error *err)
{
	(void)err;
	bytes_add(log, data, size);
	return 0;
}

void fuzz_values(const char *data, size_t size)
{
	struct cursor input = cursor_over(data, size);
	struct bytes log = { 0 };
	struct author a = { .input = &input, .log = log_writer_new(write_memory, &log) };
	unsigned choice = byte(&input);
	struct error err;

	log_writer_keep_plain(a.log, SIZE_MAX);
	begin_run(&a);
	while (cursor_left(&input))
		take_step(&a, &err);
	if (log_end_run(a.log, a.now_ns, &err) == 0) {
		REQUIRE(fuzz_read_log(log.data, log.size));
		fuzz_use_log(log.data, log.size, choice);
	}
	log_writer_free(a.log);
	free(a.kinds.items);
	free(log.data);
}
