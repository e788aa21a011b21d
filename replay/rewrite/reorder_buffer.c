#include "replay/rewrite/reorder_buffer.h"

#include <string.h>

static int write_frame(void *buffer, const void *data, size_t size, struct error *err)
{
	struct reorder_buffer *r = buffer;

	(void)err;
	bytes_add(&r->frames, data, size);
	return 0;
}

/* With nothing to give it fails, always between two frames, and the reader can be asked again. */
static ssize_t read_frames(void *buffer, void *data, size_t size, struct error *err)
{
	struct reorder_buffer *r = buffer;
	size_t left = r->frames.size - r->taken;

	(void)err;
	r->ran_dry = !left;
	if (r->ran_dry)
		return -1;
	size = size < left ? size : left;
	memcpy(data, r->frames.data + r->taken, size);
	r->taken += size;
	return (ssize_t)size;
}

void reorder_buffer_init(struct reorder_buffer *r)
{
	*r = (struct reorder_buffer){ .writer = log_writer_new(write_frame, r),
				      .reader = log_reader_new("the copy", read_frames, r, 0) };
}

int reorder_buffer_drain(struct reorder_buffer *r, struct sink *sink, struct error *err)
{
	struct log_event event;

	if (log_writer_check(r->writer, err) < 0)
		return -1;
	if (!r->frames.size)
		return 0;
	r->ran_dry = false;
	while (log_next(r->reader, &event, err) > 0) {
		if (event.type == LOG_DAMAGE)
			return error_set(err, STATUS_FAILED, "%s", event.damage);
		if (sink_put(sink, &event, err) < 0)
			return -1;
	}
	r->frames.size = r->taken = 0;
	return r->ran_dry ? 0 : -1;
}

void reorder_buffer_free(struct reorder_buffer *r)
{
	log_writer_free(r->writer);
	log_reader_free(r->reader);
	free(r->frames.data);
}
