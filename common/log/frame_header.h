/* Where the fields of a frame's header lie. */
#pragma once

#include <stdint.h>

#define MAGIC "\x89GPR"
#define MAGIC_SIZE 4

enum { AT_VERSION = 4, AT_TYPE, AT_FLAGS, AT_RUN_ID = 8, AT_SEQUENCE = 12, AT_SIZE = 16 };
enum { AT_PAYLOAD_CRC = 20, AT_HEADER_CRC = 24 };

static inline uint32_t get_u32(const uint8_t *at)
{
	return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
}
