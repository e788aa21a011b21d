/* The buffers that CUPTI writes its records into. Any thread may call these. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct buffer_counts {
	uint64_t given, returned;
	int64_t oldest_ns; /* when the oldest that is still out was given; INT64_MAX if none is */
};

/* Returns NULL if there is no memory. */
uint8_t *buffer_give(int64_t now_ns, size_t *size);
/* False for one that another profiler gave to CUPTI. */
bool buffer_is_ours(const uint8_t *data);
void buffer_return(uint8_t *data);
struct buffer_counts buffers_count(void);
