/* The log: its frames, its content past the checksums, and every tool that reads it. */
#include "common/base/clock.h"
#include "common/log/reader.h"
#include "tests/fuzz/fuzz.h"

#define MAGIC "\x89GPR"
#define MAX_EVENTS 200000

static const char *const commands[] = {
	"gpusummary",
	"gpusummary --format table --max-gap 1h",
	"gpusummary --format json --average",
	"gpusummary --derive x=total(a)/max(b)+mean(a)*wall",
	"gpusummary -K --phase * --format table",
	"gpusummary -K --average",
	"gpuresample",
	"gpuresample -s 100ms -m total --max-gap 10000h",
	"gpuresample -s 10000h -m max --clock wall",
	"gpuresample -s 300ms -m linear --long --clock monotonic",
	"gpuresample -s 1s -m hold --format json",
	"gpuresample -s 20000h --average --align a",
	"gpuresample -s 1s --align a --derive x=a/b",
	"gpudump",
	"gpudump --format jsonl --clock wall",
	"gpudump --info",
	"gpudump --info --format jsonl",
	"gpudump --labels --clock monotonic",
	"gpudump -K --clock wall",
	"gpudump --samples",
	"gpudump --format folded",
	"gpudump --format trace",
	"gpudump --format trace --clock wall",
	"gpureplay",
	"gpureplay --start 3ms --end 12ms",
	"gpureplay --start 150ms --end 1250ms",
	"gpureplay --start 1s --max-gap 80000h",
	"gpureplay --start -1s --end -100ms",
	"gpureplay --start 22:20 --end 2023-11-14T22:20:01",
	"gpureplay --phase * -e *",
	"gpureplay --where variant=a --end 80000h",
	"gpureplay --merge",
	"gpureplay --merge --sync a",
	"gpuplot --format svg",
	"gpuplot --format text",
	"gpuplot --view runs --format svg",
	"gpuplot --view runs --format text",
	"gpucompare --all --format table",
	"gpucompare --format json",
	"gpusymdiff --format table",
	"gpusymdiff --by a --attribute inclusive --format json",
	"gpusymdiff --format svg",
};

struct memory {
	struct cursor rest;
	size_t most; /* in one read */
};

static ssize_t read_memory(void *memory, void *data, size_t size, struct error *err)
{
	struct memory *m = memory;

	(void)err;
	size = size < m->most ? size : m->most;
	size = size < cursor_left(&m->rest) ? size : cursor_left(&m->rest);
	memcpy(data, m->rest.at, size);
	m->rest.at += size;
	return (ssize_t)size;
}

/* A frame runs to the next magic, so that a mutation may change its size. */
struct bytes fuzz_reframe(const void *data, size_t size)
{
	const uint8_t *at = data, *end = at + size;
	struct frame_packer packer = { .most_plain_bytes = SIZE_MAX };
	struct frame_scanner inflater = { 0 };
	struct bytes log = { 0 };

	bytes_room(&log, size);
	while (end - at >= FRAME_HEADER_SIZE) {
		const uint8_t *body = at + FRAME_HEADER_SIZE;
		const uint8_t *next = memmem(body, (size_t)(end - body), MAGIC, strlen(MAGIC));
		struct frame f = { .type = at[5], .flags = at[6] };

		memcpy(&f.run_id, at + 8, sizeof(f.run_id));
		memcpy(&f.sequence, at + 12, sizeof(f.sequence));
		at = next ? next : end;
		f.payload = cursor_over(body, (size_t)(at - body));
		frame_inflate(&inflater, &f);
		frame_pack(&packer, &f, false);
		bytes_add(&log, packer.packed.data, packer.packed.size);
	}
	frame_scanner_free(&inflater);
	frame_packer_free(&packer);
	return log;
}

struct digest {
	uint64_t events, sum;
	bool is_damaged;
};

static void digest_reading(struct digest *d, struct reading r)
{
	d->events++;
	d->sum += ((uint64_t)r.time_ns + r.stream + 1) * (r.value.digits * 2 + 1);
}

static struct digest digest_log(const void *log, size_t size, bool in_bulk)
{
	struct memory input = { cursor_over(log, size), SIZE_MAX };
	struct log_reader *reader = log_reader_new("log", read_memory, &input, 0);
	struct digest d = { 0 };
	struct log_event e;
	struct error err;
	int64_t now_ns = 0;
	int got = 0;

	if (in_bulk)
		log_reader_read_in_bulk(reader, NULL);
	while (d.events < MAX_EVENTS && (got = log_next(reader, &e, &err)) > 0) {
		d.is_damaged |= e.type == LOG_DAMAGE;
		if (e.type >= LOG_READING && e.type <= LOG_RUN_END && !in_bulk) {
			REQUIRE(e.time_ns >= now_ns && e.time_ns <= LOG_MAX_TIME_NS);
			now_ns = e.type == LOG_RUN_END ? 0 : e.time_ns;
		}
		if (e.type != LOG_READING)
			continue;
		REQUIRE(e.readings.stream < e.run->streams.count);
		REQUIRE(e.readings.count && e.readings.count <= (in_bulk ? READINGS_MAX_COUNT : 1));
		for (size_t i = 0; i < e.readings.count; i++)
			digest_reading(&d, readings_at(&e.readings, i));
	}
	d.is_damaged |= got < 0;
	log_reader_free(reader);
	return d;
}

bool fuzz_read_log(const void *log, size_t size)
{
	struct digest plain = digest_log(log, size, false), bulk = digest_log(log, size, true);

	if (plain.events < MAX_EVENTS) {
		REQUIRE(plain.is_damaged == bulk.is_damaged);
		REQUIRE(plain.is_damaged || (plain.events == bulk.events && plain.sum == bulk.sum));
	}
	return !plain.is_damaged;
}

void fuzz_use_log(const void *log, size_t size, unsigned choice)
{
	const char *command = commands[(choice & 127) % COUNT_OF(commands)];
	struct cursor output;
	int status = fuzz_run_tool(command, log, size, choice & 128, &output);

	if (strstr(command, "gpureplay") && (status == STATUS_OK || status == STATUS_PARTIAL) &&
	    cursor_left(&output))
		REQUIRE(fuzz_read_log(output.at, cursor_left(&output)));
}

/* The first header's reserved byte picks the tool. */
void fuzz_log(const char *data, size_t size)
{
	struct bytes log = fuzz_reframe(data, size);

	if (log.size) {
		fuzz_read_log(log.data, log.size);
		fuzz_use_log(log.data, log.size, (uint8_t)data[7]);
	}
	free(log.data);
}

static uint64_t digest_frames(const void *data, size_t size, size_t read_size)
{
	struct memory input = { cursor_over(data, size), read_size };
	struct frame_scanner scanner = { .name = "log", .read = read_memory, .context = &input };
	uint64_t digest = 0;
	struct frame f;
	struct error err;

	for (enum scan_result found; (found = frame_scan(&scanner, &f, &err)) > SCAN_END;)
		digest = digest * 31 +
			 (found == SCAN_FRAME ? f.offset * 2 + !frame_inflate(&scanner, &f) : 7);
	frame_scanner_free(&scanner);
	return digest;
}

/* The bytes as they are. However the reads fall, the same frames must be found. */
void fuzz_frames(const char *data, size_t size)
{
	frame_is_recognized(data, size);
	REQUIRE(digest_frames(data, size, SIZE_MAX) == digest_frames(data, size, size % 61 + 1));
	fuzz_read_log(data, size);
}
