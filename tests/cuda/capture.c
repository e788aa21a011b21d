#include "tests/cuda/capture.h"

#include <err.h>
#include <zlib.h>

#include "common/base/clock.h"

#define MAX_LINE 65536
#define MAX_FIELDS 13
#define LONG_PAUSE_NS (100 * NS_PER_MS)

struct times {
	ARRAY(uint64_t *) places;
};

static uint64_t number(const char *text)
{
	return strtoull(text, NULL, 10);
}

static void read_triple(char *text, uint32_t triple[3])
{
	for (int i = 0; i < 3; i++)
		triple[i] = (uint32_t)number(strsep(&text, ","));
}

static union record kernel_of(struct capture *c, char **fields)
{
	union record record = { .kernel = { .kind = CUPTI_KERNEL,
					    .start = number(fields[1]),
					    .end = number(fields[2]),
					    .correlation = (uint32_t)number(fields[3]),
					    .device = (uint32_t)number(fields[4]),
					    .stream = (uint32_t)number(fields[5]),
					    .registers = (uint16_t)number(fields[9]),
					    .name = names_intern(&c->texts, fields[12]) } };

	read_triple(fields[7], record.kernel.grid);
	read_triple(fields[8], record.kernel.block);
	return record;
}

static union record copy_of(char **fields, bool is_fill)
{
	return (union record){ .copy = { .kind = is_fill ? CUPTI_FILL : CUPTI_COPY,
					 .start = number(fields[1]),
					 .end = number(fields[2]),
					 .correlation = (uint32_t)number(fields[3]),
					 .device = (uint32_t)number(fields[4]),
					 .stream = (uint32_t)number(fields[5]),
					 .direction = is_fill ? 0 : (uint8_t)number(fields[7]),
					 .bytes = number(fields[is_fill ? 7 : 8]) } };
}

static union record call_of(struct capture *c, char **fields)
{
	return (union record){ .call = { .kind = CUPTI_DRIVER_CALL,
					 .start = number(fields[1]),
					 .end = number(fields[2]),
					 .correlation = (uint32_t)number(fields[3]),
					 .thread = (uint32_t)names_add(&c->threads, fields[4]) } };
}

/* CUPTI asked for the buffer no later than any of its records ended. */
static void add_record(struct capture *c, size_t buffer, union record record, const char *end)
{
	struct step *fill = &c->steps.items[buffer];

	*ARRAY_ADD(c->records) = record;
	fill->record_count++;
	fill->time_ns = number(end) < fill->time_ns ? number(end) : fill->time_ns;
}

static void add_step(struct capture *c, struct step step)
{
	step.line = c->steps.count;
	*ARRAY_ADD(c->steps) = step;
}

static void add_nvtx(struct capture *c, char **fields)
{
	static const char *const names[] = {
		[PUSH] = "push", [POP] = "pop", [BEGIN] = "begin", [END] = "end", [MARK] = "mark"
	};

	for (enum action action = PUSH; action <= MARK; action++)
		if (!strcmp(fields[0], names[action]))
			add_step(c, (struct step){
					    .time_ns = number(fields[1]),
					    .action = action,
					    .thread = (uint32_t)names_add(&c->threads, fields[2]),
					    .id = (uint32_t)number(fields[3]),
					    .domain = names_intern(&c->texts, fields[4]),
					    .text = names_intern(&c->texts, fields[5]) });
}

static void read_lines(struct capture *c, gzFile file)
{
	static char line[MAX_LINE], none[1];
	size_t buffer = 0;
	uint32_t queue = 0;

	while (gzgets(file, line, sizeof(line))) {
		char *fields[MAX_FIELDS], *rest = line;

		for (int i = 0; i < MAX_FIELDS; i++)
			fields[i] = strsep(&rest, "\t\n") ?: none;
		if (!strcmp(line, "buffer")) {
			struct step step = { .time_ns = number(fields[1]),
					     .id = 1 + queue++ % (STANDIN_QUEUES - 1),
					     .first_record = c->records.count };

			buffer = c->steps.count;
			add_step(c, step);
			step.action = HAND_OVER;
			add_step(c, step);
		} else if (!strcmp(line, "kernel")) {
			add_record(c, buffer, kernel_of(c, fields), fields[2]);
		} else if (!strcmp(line, "copy") || !strcmp(line, "fill")) {
			add_record(c, buffer, copy_of(fields, *line == 'f'), fields[2]);
		} else if (!strcmp(line, "call")) {
			add_record(c, buffer, call_of(c, fields), fields[2]);
		} else {
			add_nvtx(c, fields);
		}
	}
}

static struct times times_of(struct capture *c)
{
	struct times t = { 0 };

	for (size_t i = 0; i < c->steps.count; i++)
		*ARRAY_ADD(t.places) = &c->steps.items[i].time_ns;
	for (size_t i = 0; i < c->records.count; i++) {
		union record *r = &c->records.items[i];
		uint64_t *start = r->kind == CUPTI_KERNEL	 ? &r->kernel.start
				  : r->kind == CUPTI_DRIVER_CALL ? &r->call.start
								 : &r->copy.start;

		*ARRAY_ADD(t.places) = start;
		*ARRAY_ADD(t.places) = start + 1;
	}
	return t;
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(**(uint64_t *const *)a, **(uint64_t *const *)b);
}

static void cut_pauses(struct capture *c)
{
	struct times t = times_of(c);
	uint64_t last_ns = 0, now_ns = 0;

	ARRAY_SORT(t.places, compare_times);
	for (size_t i = 0; i < t.places.count; i++) {
		uint64_t pause_ns = *t.places.items[i] - last_ns;

		last_ns += pause_ns;
		now_ns += !i ? 0 : pause_ns > LONG_PAUSE_NS ? NS_PER_MS : pause_ns;
		*t.places.items[i] = now_ns;
	}
	free((void *)t.places.items);
}

static int compare_steps(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
					: COMPARE(a->line, b->line);
}

void capture_read(struct capture *c, const char *path)
{
	gzFile file = gzopen(path, "r");

	if (!file)
		err(1, "%s", path);
	read_lines(c, file);
	gzclose(file);
	cut_pauses(c);
	ARRAY_SORT(c->steps, compare_steps);
}

void capture_move(struct capture *c, uint64_t by_ns)
{
	struct times t = times_of(c);

	for (size_t i = 0; i < t.places.count; i++)
		*t.places.items[i] += by_ns;
	free((void *)t.places.items);
}

void capture_free(struct capture *c)
{
	free(c->steps.items);
	free(c->records.items);
	names_clear(&c->texts);
	names_clear(&c->threads);
}
