#include "record/inject/outbox.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/label/client.h"
#include "record/inject/cupti_abi.h"

#define MAX_STATUS_TEXT 1024
/* A message ends with its two texts, which are empty. */
#define MESSAGE_END_BYTES 8
#define BATCH_BYTES (LANE_MAX_MESSAGE - sizeof(struct message_head) - MESSAGE_END_BYTES)

_Static_assert(sizeof(struct name_item) + TRACER_MAX_NAME + 8 + sizeof(struct launch_item) <=
		       BATCH_BYTES,
	       "a kernel and its name must fit in one message");

/* A name that the recorder has, if no batch has been lost since it was sent. */
struct sent_name {
	char *text;
	uint64_t lost_batches;
};

/* The lock guards `batch` and `names`. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
	size_t size;
	uint64_t launches, lost_batches;
	struct message_head head;
	char items[BATCH_BYTES + MESSAGE_END_BYTES];
} batch;
static struct sent_name names[TRACER_NAME_SLOTS];

static _Atomic uint64_t losses[TRACER_LOSSES];
static atomic_bool has_launches;

/* Process ids repeat, after an exec and across containers, so the time of the first send serves. */
static uint32_t tracer_id(void)
{
	static uint32_t id;

	if (!id)
		id = (uint32_t)clock_ns(CLOCK_MONOTONIC) | 1;
	return id;
}

/* The items follow the head, with room after them for the message's end. */
static bool send_items(struct message_head *head, size_t size, uint64_t launches)
{
	*head = (struct message_head){ .kind = MESSAGE_LAUNCHES,
				       .track = tracer_id(),
				       .word_count = (uint16_t)(size / sizeof(uint64_t)),
				       .size = (uint16_t)(sizeof(*head) + size +
							  MESSAGE_END_BYTES) };
	memset((char *)(head + 1) + size, 0, MESSAGE_END_BYTES);
	return label_send_launches(head, launches) == 0;
}

static void send_batch(void)
{
	if (batch.size && !send_items(&batch.head, batch.size, batch.launches))
		batch.lost_batches++;
	batch.size = batch.launches = 0;
}

static void make_room(size_t size)
{
	if (batch.size + size > BATCH_BYTES)
		send_batch();
}

static void add_item(const struct item_head *item)
{
	make_room(item->size);
	memcpy(batch.items + batch.size, item, item->size);
	batch.size += item->size;
}

static uint16_t size_with_text(size_t head_size, size_t length)
{
	return (uint16_t)((head_size + length + 8) & ~(size_t)7);
}

/* CUPTI gives every launch of a kernel the same pointer, which picks the slot. The text is still
 * compared, since a name may be freed with its module and another take its address. */
static uint16_t add_name(const char *text)
{
	uint16_t slot =
		(uint16_t)(((uintptr_t)text * 0x9e3779b97f4a7c15u >> 40) % TRACER_NAME_SLOTS);
	struct sent_name *sent = &names[slot];

	if (sent->text && sent->lost_batches == batch.lost_batches && !strcmp(sent->text, text))
		return slot;

	size_t length = strnlen(text, TRACER_MAX_NAME);
	struct item_head head = { ITEM_NAME, size_with_text(sizeof(head), length), slot };
	make_room(head.size + sizeof(struct launch_item));

	char *at = memset(batch.items + batch.size, 0, head.size);
	memcpy(mempcpy(at, &head, sizeof(head)), text, length);
	batch.size += head.size;
	free(sent->text);
	*sent = (struct sent_name){ strdup(text), batch.lost_batches };
	return slot;
}

static bool is_timed(uint64_t start, uint64_t end, bool is_last)
{
	if (!has_launches)
		has_launches = true;
	if (start && end >= start)
		return true;
	losses[!end && is_last ? TRACER_UNFINISHED : TRACER_UNTIMED]++;
	return false;
}

static void add_kernel(const struct cupti_kernel *kernel)
{
	/* If the batch before this kernel is lost, it must be so before its name is looked up. */
	make_room(sizeof(struct launch_item));

	struct launch_item item = { .head = { ITEM_KERNEL, sizeof(item), kernel->correlation },
				    .start_ns = (int64_t)kernel->start,
				    .end_ns = (int64_t)kernel->end,
				    .device = kernel->device,
				    .queue = kernel->stream,
				    .name = add_name(kernel->name ?: ""),
				    .registers = kernel->registers };

	memcpy(item.grid, kernel->grid, sizeof(item.grid));
	memcpy(item.block, kernel->block, sizeof(item.block));
	add_item(&item.head);
	batch.launches++;
}

static void add_copy(const struct cupti_copy *copy)
{
	const struct launch_item item = {
		.head = { copy->kind == CUPTI_FILL ? ITEM_FILL : ITEM_COPY, sizeof(item),
			  copy->kind == CUPTI_PEER_COPY ? copy->peer_correlation
							: copy->correlation },
		.start_ns = (int64_t)copy->start,
		.end_ns = (int64_t)copy->end,
		.bytes = copy->bytes,
		.device = copy->device,
		.queue = copy->stream,
		.name = copy->direction,
	};

	add_item(&item.head);
	batch.launches++;
}

static void add_call(const struct cupti_call *call)
{
	const struct call_item item = { .head = { ITEM_CALL, sizeof(item), call->correlation },
					.start_ns = (int64_t)call->start,
					.thread = call->thread };

	add_item(&item.head);
}

static void add_device(const struct cupti_device *device)
{
	struct device_item item = { .head = { ITEM_DEVICE, sizeof(item), device->device } };

	memcpy(item.uuid, device->uuid, sizeof(item.uuid));
	if (device->is_visible)
		add_item(&item.head);
}

static void add_record(const void *record, bool is_last)
{
	const struct cupti_kernel *kernel = record;
	const struct cupti_copy *copy = record;

	switch (*(const uint32_t *)record) {
	case CUPTI_KERNEL:
		if (is_timed(kernel->start, kernel->end, is_last))
			add_kernel(kernel);
		break;
	case CUPTI_COPY:
	case CUPTI_PEER_COPY:
	case CUPTI_FILL:
		if (is_timed(copy->start, copy->end, is_last))
			add_copy(copy);
		break;
	case CUPTI_DRIVER_CALL:
	case CUPTI_RUNTIME_CALL:
		add_call(record);
		break;
	case CUPTI_DEVICE:
		add_device(record);
		break;
	default: /* the program may have enabled others */
		break;
	}
}

void outbox_send_records(void *const *records, size_t count, bool is_last)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < count; i++)
		add_record(records[i], is_last);
	send_batch();
	pthread_mutex_unlock(&lock);
}

bool outbox_send_device(const struct device_item *device)
{
	struct {
		struct message_head head;
		struct device_item device;
		char end[MESSAGE_END_BYTES];
	} message = { .device = *device };

	return send_items(&message.head, sizeof(*device), 0);
}

bool outbox_send_status(enum tracer_state state, const struct status_item *status, const char *text)
{
	struct {
		struct message_head head;
		char item[sizeof(*status) + MAX_STATUS_TEXT + 8 + MESSAGE_END_BYTES];
	} message = { 0 };
	size_t length = strnlen(text, MAX_STATUS_TEXT);
	struct status_item item = *status;

	item.head = (struct item_head){ ITEM_STATUS, size_with_text(sizeof(item), length), state };
	for (int i = 0; i < TRACER_LOSSES; i++)
		item.losses[i] = losses[i];
	memcpy(mempcpy(message.item, &item, sizeof(item)), text, length);
	return send_items(&message.head, item.head.size, 0);
}

void outbox_count_loss(enum tracer_loss loss, uint64_t count)
{
	losses[loss] += count;
}

bool outbox_has_launches(void)
{
	return has_launches;
}
