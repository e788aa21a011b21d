/* What a test program can make the stand-in libcupti do, in place of a GPU. */
#pragma once

#include <stdbool.h>

#include "record/inject/cupti_abi.h"

#define STANDIN_QUEUES 256

union record {
	uint32_t kind;
	struct cupti_kernel kernel;
	struct cupti_copy copy;
	struct cupti_call call;
	struct cupti_device device;
	char padding[216]; /* the size of CUPTI 13's kernel */
};

/*
 * Records go into the buffers of a queue. Queue 0 behaves as CUPTI does when all has run: a buffer
 * is handed over when it is full, or at a flush. The others keep theirs, as for launches that have
 * not ended, until hand_over() or a forced flush.
 */
struct cupti_standin {
	/* A record whose kind is not enabled is left out. */
	void (*add)(unsigned queue, const union record *record);
	void (*hand_over)(unsigned queue);
	void (*drop)(size_t count);
	/* As a second profiler does: it replaces the callbacks, and perhaps the clock. */
	void (*take_over)(bool with_clock);
	/* The CPU time that the tracer's callbacks have taken. */
	int64_t (*callback_ns)(void);
};

/* The numbers of two of the driver's functions. */
enum { STANDIN_CU_INIT = 1, STANDIN_CU_LAUNCH_KERNEL = 307 };

#define DECLARE_FUNCTION(name, ...) int name(__VA_ARGS__);
