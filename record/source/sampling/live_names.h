/*
 * Names the frames that no file can name later, those of the kernel and of generated code, and puts
 * their samples in the log. A JVM gives its names only as it exits, so its samples wait for that.
 */
#pragma once

#include "record/source/core/source_api.h"
#include "record/source/sampling/kernel_symbols.h"

enum code_kind { CODE_IN_FILE, CODE_OF_KERNEL, CODE_GENERATED };

struct sampled_frame {
	uint64_t address;
	uint32_t mapping;
	enum code_kind kind;
};

struct raw_sample {
	int64_t time_ns;
	uint64_t period;
	const char *event, *phase;
	uint32_t pid, tid;
	const struct sampled_frame *frames;
	size_t frame_count;
};

/* Set `source` and zero the rest. */
struct live_names {
	struct source *source;
	struct kernel_symbols kernel; /* kept from run to run */

	ARRAY(struct jit_process) processes; /* those that have run generated code */
	struct names phases;		     /* of the samples that wait */
	size_t waiting_bytes;
	ARRAY(struct stack_frame) frames;
};

/* The event's name must outlast the run. */
void live_names_put(struct live_names *n, const struct raw_sample *sample);
/* The process has ended, or runs another program. */
void live_names_forget(struct live_names *n, uint32_t pid);
/* Call it after each batch of samples. Gives the time of the earliest that waits, or INT64_MAX. */
int64_t live_names_end_batch(struct live_names *n);
/* Puts all that waits. */
void live_names_end_run(struct live_names *n);
void live_names_free(struct live_names *n);
