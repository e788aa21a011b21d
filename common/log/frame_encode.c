#include "common/log/frame_encode.h"

#include <sys/random.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/intern.h"
#include "common/log/extent.h"

#define GOOD_FRAME_SIZE (256u << 10)
#define REPEAT_AFTER_BYTES (32u << 10)
#define REPEAT_SHARE 16 /* of data bytes to definition bytes, at least */
/* The search for matches saves an eighth of a launch's bytes, and doubles its cost. */
#define MANY_LAUNCHES 4096

void frame_encoder_begin_run(struct frame_encoder *e)
{
	memset(&e->run, 0, sizeof(e->run));
	e->definitions.size = e->payload.size = 0;
	if (getrandom(&e->run.id, sizeof(e->run.id), GRND_NONBLOCK) != sizeof(e->run.id))
		e->run.id = (uint32_t)clock_ns(CLOCK_REALTIME) ^ (uint32_t)getpid() << 16;
}

static void write_frame(struct frame_encoder *e, enum frame_type type, unsigned flags,
			const struct bytes *payload, bool is_noise)
{
	struct frame frame = {
		.type = (uint8_t)type,
		.flags = (uint8_t)(flags | (e->run.started ? 0 : FRAME_FIRST)),
		.run_id = e->run.id,
		.sequence = e->run.data_frames,
		.payload = cursor_over(payload->data, payload->size),
	};

	if (!e->failure.status && payload->size > FRAME_MAX_PAYLOAD)
		error_set(&e->failure, STATUS_FAILED, "a record is over the frame limit of 16 MiB");
	if (e->failure.status)
		return;
	frame_pack(&e->packer, &frame, is_noise);
	e->write(e->context, e->packer.packed.data, e->packer.packed.size, &e->failure);
	e->run.started = true;
	e->run.bytes_since_repeat += e->packer.packed.size;
}

static void write_new_definitions(struct frame_encoder *e)
{
	struct bytes payload = { 0 };

	while (e->run.definitions_sent < e->run.definitions) {
		size_t sent = e->run.definition_bytes_sent;
		const uint8_t *start = e->definitions.data + sent;
		struct cursor rest = cursor_over(start, e->definitions.size - sent);

		payload.size = 0;
		bytes_add_uint(&payload, e->run.definitions_sent);
		while (cursor_left(&rest) && (size_t)(rest.at - start) < GOOD_FRAME_SIZE) {
			cursor_uint(&rest);
			cursor_sized(&rest);
			e->run.definitions_sent++;
		}
		bytes_add(&payload, start, (size_t)(rest.at - start));
		e->run.definition_bytes_sent += (size_t)(rest.at - start);
		write_frame(e, FRAME_DEFINITIONS, 0, &payload, false);
	}
	free(payload.data);
}

void frame_encoder_add_definition(struct frame_encoder *e, enum record_type type,
				  const struct bytes *body)
{
	if (!e->failure.status && e->definitions.size + body->size > MAX_DEFINITION_BYTES)
		error_set(
			&e->failure, STATUS_FAILED,
			"a run's tags, results, streams, mappings and kernel names are over the limit of 64 MiB");
	if (e->failure.status)
		return;
	record_add(&e->definitions, type, body);
	e->run.definitions++;
}

/* A number for the attribute's kind and key, or NAMES_NONE for a result. */
static size_t number_attribute(struct names *keys, struct cursor body)
{
	struct attribute a;

	if (!decode_attribute(&body, &a) || a.kind == ATTRIBUTE_RESULT)
		return NAMES_NONE;

	AUTO_FREE char *key = xasprintf("%d%s", (int)a.kind, a.key);
	return names_add(keys, key);
}

static void add_again(struct frame_encoder *e, enum record_type type, struct cursor body)
{
	frame_encoder_add_definition(
		e, type, &(struct bytes){ .data = (uint8_t *)body.at, .size = cursor_left(&body) });
}

void frame_encoder_resume_run(struct frame_encoder *e, const struct bytes *clocks)
{
	AUTO_FREE uint8_t *old = e->definitions.data;
	struct cursor rest = cursor_over(old, e->definitions.size);
	ARRAY(struct cursor) latest = { 0 }; /* of each attribute, so that none piles up */
	struct names keys = { 0 };

	e->definitions = (struct bytes){ 0 };
	frame_encoder_begin_run(e);
	frame_encoder_add_definition(e, RECORD_RUN, clocks);
	while (cursor_left(&rest)) {
		enum record_type type = (enum record_type)cursor_uint(&rest);
		struct cursor body = cursor_sized(&rest);
		size_t key = type == RECORD_ATTRIBUTE ? number_attribute(&keys, body) : NAMES_NONE;

		if (key != NAMES_NONE)
			*(key < latest.count ? &latest.items[key] : ARRAY_ADD(latest)) = body;
		else if (type != RECORD_ATTRIBUTE && type != RECORD_RUN)
			add_again(e, type, body);
	}
	for (size_t i = 0; i < latest.count; i++)
		add_again(e, RECORD_ATTRIBUTE, latest.items[i]);
	free(latest.items);
	names_clear(&keys);
}

void frame_encoder_add_data(struct frame_encoder *e, enum record_type type,
			    const struct bytes *body, size_t count)
{
	if (e->payload.size >= GOOD_FRAME_SIZE)
		frame_encoder_flush(e, false);
	if (!e->payload.size) {
		bytes_add_uint(&e->payload, e->run.definitions);
		bytes_add_uint(&e->payload, e->run.labels);
	}
	record_add(&e->payload, type, body);
	if (type == RECORD_LABELS)
		e->run.labels += count;
	e->has_few_launches |= type == RECORD_LAUNCHES && count < MANY_LAUNCHES;
	if (type == RECORD_BLOCK || (type == RECORD_LAUNCHES && count >= MANY_LAUNCHES)) {
		e->block_bytes += body->size;
		e->block_numbers += count;
	}
}

bool frame_encoder_repeat_is_due(const struct frame_encoder *e)
{
	return e->run.bytes_since_repeat >= REPEAT_AFTER_BYTES &&
	       e->run.bytes_since_repeat >= REPEAT_SHARE * e->definitions.size;
}

void frame_encoder_repeat_definitions(struct frame_encoder *e)
{
	write_new_definitions(e);
	e->run.definitions_sent = e->run.definition_bytes_sent = 0;
	write_new_definitions(e);
	e->run.bytes_since_repeat = 0;
}

void frame_encoder_flush(struct frame_encoder *e, bool ends_run)
{
	write_new_definitions(e);
	if (!e->payload.size)
		return;

	bool is_noise = e->block_bytes > e->payload.size / 2 && e->block_bytes > e->block_numbers;
	extent_add(&e->payload);
	e->packer.has_unlike_parts = e->has_few_launches;
	write_frame(e, FRAME_DATA, ends_run ? FRAME_LAST : 0, &e->payload, is_noise);
	e->packer.has_unlike_parts = e->has_few_launches = false;
	e->run.data_frames++;
	e->payload.size = e->block_bytes = e->block_numbers = 0;
}

void frame_encoder_free(struct frame_encoder *e)
{
	frame_packer_free(&e->packer);
	free(e->definitions.data);
	free(e->payload.data);
}
