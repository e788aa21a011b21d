/*
 * What the tracer in libgpurec-inject.so tells the recorder. The words of a MESSAGE_LAUNCHES are a
 * row of these items, and its track tells one tracer from another. Times are on the recorder's
 * CLOCK_MONOTONIC. The library is installed with the recorder, so this layout may change.
 */
#pragma once

#include <stdint.h>

#define TRACER_NAME_SLOTS 16384
#define TRACER_MAX_NAME 32000 /* bytes of a kernel's name */
#define TRACER_MAX_DEVICES 256
#define TRACER_FLUSH_MS 200

enum item_type {
	ITEM_CALL,
	ITEM_KERNEL,
	ITEM_COPY,
	ITEM_FILL,
	ITEM_NAME,
	ITEM_DEVICE,
	ITEM_STATUS
};

struct item_head {
	uint16_t type;
	uint16_t size; /* with the head: a multiple of 8 */
	uint32_t id;
};

/* Its id is the one that its launches have. */
struct call_item {
	struct item_head head;
	int64_t start_ns;
	uint32_t thread, unused;
};

/* A kernel, a copy or a fill. */
struct launch_item {
	struct item_head head;
	int64_t start_ns, end_ns;
	uint64_t bytes;
	uint32_t device, queue;
	uint32_t grid[3], block[3];
	uint16_t name; /* a kernel's slot, or a copy's direction as CUPTI numbers it */
	uint16_t registers;
	uint32_t unused;
};

/* Puts a name in the slot `id`, for the kernels that follow. */
struct name_item {
	struct item_head head;
	char text[];
};

/* Its id is CUDA's number for the device. Only the driver gives an address. */
struct device_item {
	struct item_head head;
	uint8_t uuid[16];
	char address[16];
};

enum tracer_state {
	TRACER_STARTING, /* the text is the program's name */
	TRACER_RUNNING,	 /* the first one's text says which CUPTI it uses */
	TRACER_ENDED,	 /* after its last flush */
	TRACER_NO_CUPTI, /* the text says why */
	TRACER_REFUSED,	 /* the text names the call, and `code` is its result */
	TRACER_DISPLACED,
};

enum tracer_loss {
	TRACER_DROPPED,	   /* records for which CUPTI had no room */
	TRACER_UNTIMED,	   /* launches that it could not time */
	TRACER_UNFINISHED, /* launches that had not ended when the process did */
	TRACER_LOSSES,
};

/* Its id is the state. The counts are totals so far, so one that is lost or late does no harm. */
struct status_item {
	struct item_head head;
	int64_t settled_ns; /* CUPTI holds no record that it made before this */
	uint64_t buffers_given, buffers_returned;
	uint64_t losses[TRACER_LOSSES];
	uint32_t has_told_devices;
	uint32_t code;
	char text[];
};
