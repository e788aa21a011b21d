#include "common/log/extent.h"

#include <string.h>

#include "common/base/clock.h"
#include "common/log/record.h"

#define SMALLEST_PAYLOAD (16u << 10) /* a smaller one is inflated in about the time of its head */

static struct cursor records_of(struct cursor payload)
{
	cursor_uint(&payload);
	cursor_uint(&payload);
	return payload;
}

/* False if a record is neither a block nor a watermark. */
static bool measure(struct cursor records, struct extent *extent)
{
	while (cursor_left(&records)) {
		uint64_t type = cursor_uint(&records);
		struct cursor body = cursor_sized(&records);
		int64_t time_ns = decode_time(&body);

		if (type == RECORD_BLOCK)
			time_ns += decode_time(&body);
		else if (type == RECORD_WATERMARK)
			extent->watermark_ns = time_ns;
		else
			return false;
		extent->last_ns = max_ns(extent->last_ns, time_ns);
	}
	return true;
}

void extent_add(struct bytes *payload)
{
	struct cursor records = records_of(cursor_over(payload->data, payload->size));
	size_t lead_size = payload->size - cursor_left(&records);
	struct bytes body = { 0 }, record = { 0 };
	struct extent extent = { 0 };

	if (payload->size < SMALLEST_PAYLOAD || !measure(records, &extent))
		return;
	bytes_add_uint(&body, (uint64_t)extent.last_ns);
	bytes_add_uint(&body, (uint64_t)extent.watermark_ns);
	record_add(&record, RECORD_EXTENT, &body);

	bytes_room(payload, record.size);
	uint8_t *place = payload->data + lead_size;
	memmove(place + record.size, place, payload->size - lead_size);
	memcpy(place, record.data, record.size);
	payload->size += record.size;
	free(body.data);
	free(record.data);
}

bool extent_find(struct cursor head, struct extent *extent)
{
	struct cursor records = records_of(head);

	if (cursor_uint(&records) != RECORD_EXTENT)
		return false;

	struct cursor body = cursor_sized(&records);
	extent->last_ns = decode_time(&body);
	extent->watermark_ns = decode_time(&body);
	return !records.bad && !body.bad && extent->watermark_ns <= extent->last_ns;
}
