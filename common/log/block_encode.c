#include "common/log/block_encode.h"

#define BLOCK_GOOD_READINGS 65536

/* Brings series with the same stamps together, and otherwise keeps the order of the streams. */
static int compare_series(const void *left, const void *right)
{
	const struct series *a = *(struct series *const *)left, *b = *(struct series *const *)right;

	if (a->count != b->count)
		return a->count < b->count ? -1 : 1;
	int order = memcmp(a->times_ns, b->times_ns, a->count * sizeof(*a->times_ns));
	return order ? order : COMPARE(a->stream, b->stream);
}

void blocks_encode(struct frame_encoder *frames, struct bytes *body, struct series **series,
		   size_t series_count)
{
	if (series_count)
		qsort(series, series_count, sizeof(*series), compare_series);

	for (size_t first = 0, count; first < series_count; first += count) {
		struct series **members = &series[first];
		size_t rows = members[0]->count;

		for (count = 1; first + count < series_count; count++)
			if (count == BLOCK_MAX_STREAMS || count * rows >= BLOCK_GOOD_READINGS ||
			    !series_share_stamps(members[0], members[count]))
				break;
		body->size = 0;
		block_encode(body, members, count);
		frame_encoder_add_data(frames, RECORD_BLOCK, body, count * rows);
	}
}
