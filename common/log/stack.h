/* What a sample's frames mean, for the tools that name, list and compare them. */
#pragma once

#include <string.h>

#include "common/log/run.h"

/* The name of a frame whose look-up failed. A frame that was never looked up has no name. */
#define FUNCTION_UNKNOWN "[unknown]"

/* NULL if the frame has none. */
static inline const struct mapping *frame_mapping(const struct log_run *run,
						  const struct stack_frame *frame)
{
	return frame->mapping ? run->mappings.items[frame->mapping - 1] : NULL;
}

static inline bool frame_has_name(const struct stack_frame *frame)
{
	return *frame->function && strcmp(frame->function, FUNCTION_UNKNOWN) != 0;
}

/* The file's name without its folder, or a name such as [kernel]. "" for NULL. */
const char *mapping_name(const struct mapping *mapping);
/* False for the kernel, the vDSO and generated code, whose names cannot be had from a file. */
bool mapping_is_file(const struct mapping *mapping);
/* The address to look up for frames[index]. A caller's is a return address, which may belong to the
 * next line or function, so it steps back into the call. */
uint64_t frame_code_address(const struct log_run *run, const struct sample *sample, size_t index);
