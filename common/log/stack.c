#include "common/log/stack.h"

const char *mapping_name(const struct mapping *mapping)
{
	if (!mapping)
		return "";

	const char *slash = strrchr(mapping->path, '/');
	return slash && *mapping->path != '[' ? slash + 1 : mapping->path;
}

bool mapping_is_file(const struct mapping *mapping)
{
	return mapping && *mapping->path != '[' && strcmp(mapping->path, "//anon") != 0;
}

static bool is_kernel(const struct mapping *mapping)
{
	return mapping && !strncmp(mapping->path, "[kernel", strlen("[kernel"));
}

uint64_t frame_code_address(const struct log_run *run, const struct sample *sample, size_t index)
{
	const struct stack_frame *frame = &sample->frames[index];

	while (index && sample->frames[index - 1].inlined)
		index--;
	if (!index || !frame->address)
		return frame->address;
	/* Where the kernel was entered, the program was interrupted and made no call. */
	if (is_kernel(frame_mapping(run, &sample->frames[index - 1])) &&
	    !is_kernel(frame_mapping(run, frame)))
		return frame->address;
	return frame->address - 1;
}
