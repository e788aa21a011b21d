#include "common/log/frame_decode.h"

#include "common/base/clock.h"
#include "common/log/list.h"

static int add_timed(struct frame_decoder *in, enum record_type type, struct cursor body,
		     struct error *err)
{
	struct timed_record record = { .type = type, .losses = in->losses };

	record.first_ns = decode_time(&body);
	record.last_ns = record.first_ns + decode_time(&body);
	record.body = body;
	if (body.bad || record.first_ns < in->watermark_ns || record.last_ns > LOG_MAX_TIME_NS)
		return DECODE_MALFORMED;
	in->last_ns = max_ns(in->last_ns, record.last_ns);
	if (type == RECORD_LABELS)
		in->last_label_ns = max_ns(in->last_label_ns, record.last_ns);
	return time_merge_add(&in->merge, &record, err);
}

/* Adds a label that the log does not hold, no earlier than the labels that it does. */
static int add_label(struct frame_decoder *in, enum label_kind kind, const char *name,
		     int64_t time_ns, struct error *err)
{
	struct list list = { 0 };
	struct bytes body = { 0 };
	struct item_encoder e = list_start_item(
		&list, max_ns(time_ns, max_ns(in->watermark_ns, in->last_label_ns)));

	encode_label(&e, &(struct label){ .kind = kind, .name = name });
	list_finish_item(&list, &e);
	list_encode(&list, &body);
	int rc = add_timed(in, RECORD_LABELS, cursor_over(body.data, body.size), err);
	free(body.data);
	list_free(&list);
	return rc;
}

/* Counts a list's labels, and sees whether one of them names the phase again. */
static void count_labels(struct frame_decoder *in, struct cursor body)
{
	struct list_reader list = { 0 };
	struct item_decoder item;
	struct label label;

	cursor_uint(&body);
	cursor_uint(&body);
	if (!in->phase_lost) {
		in->labels += cursor_uint(&body);
		return;
	}
	for (bool good = list_open(&list, body); good && list.items_left && !list.items.bad;
	     in->labels++) {
		list_read(&list, &item);
		if (decode_label(&item, &label) && label.kind == LABEL_PHASE)
			in->phase_lost = false;
	}
	free(list.strings.items);
}

static int restore_phase(struct frame_decoder *in, struct cursor body, struct error *err)
{
	int64_t time_ns = decode_time(&body);
	const char *name = cursor_text(&body);

	if (body.bad)
		return DECODE_MALFORMED;
	if (!in->phase_lost)
		return DECODE_OK;
	in->phase_lost = false;
	return add_label(in, LABEL_PHASE, name, time_ns, err);
}

static int take_record(struct frame_decoder *in, uint64_t type, struct cursor body,
		       struct error *err)
{
	switch (record_type_of(type)) {
	case RECORD_LABELS:
		count_labels(in, body);
		return add_timed(in, RECORD_LABELS, body, err);
	case RECORD_BLOCK:
	case RECORD_NOTES:
	case RECORD_CLOCKS:
	case RECORD_SAMPLES:
	case RECORD_LAUNCHES:
		return add_timed(in, (enum record_type)type, body, err);
	case RECORD_LATEST_PHASE:
		return restore_phase(in, body, err);
	case RECORD_WATERMARK:
	case RECORD_END:
		in->watermark_ns = max_ns(in->watermark_ns, decode_time(&body));
		in->last_ns = max_ns(in->last_ns, in->watermark_ns);
		return body.bad ? DECODE_MALFORMED : DECODE_OK;
	case RECORD_EXTENT:
		return DECODE_OK;
	CASE_DEFINITION_RECORDS:
		break;
	}
	in->merge.met_unknown = true;
	return type & 1 ? DECODE_TOO_NEW : DECODE_OK;
}

int frame_decoder_frame(struct frame_decoder *in, uint32_t sequence, struct cursor payload,
			struct error *err)
{
	int rc = DECODE_OK;

	in->losses += sequence != in->next_frame;
	in->next_frame = sequence + 1;
	cursor_uint(&payload);

	uint64_t labels_before = cursor_uint(&payload);
	if (labels_before > in->labels) {
		in->labels = labels_before;
		in->phase_lost = true;
		rc = add_label(in, LABEL_LOST, PHASE_UNKNOWN, 0, err);
	}
	while (rc == DECODE_OK && cursor_left(&payload)) {
		uint64_t type = cursor_uint(&payload);
		struct cursor body = cursor_sized(&payload);

		if (!payload.bad)
			rc = take_record(in, type, body, err);
	}
	if (rc == DECODE_OK && payload.bad)
		rc = DECODE_MALFORMED;
	in->losses += rc == DECODE_MALFORMED;
	return rc;
}

void frame_decoder_skip(struct frame_decoder *in, const struct extent *extent)
{
	in->next_frame++;
	in->watermark_ns = max_ns(in->watermark_ns, extent->watermark_ns);
	in->last_ns = max_ns(in->last_ns, extent->last_ns);
}
