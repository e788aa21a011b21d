/* The part of NVTX's interface for tools that we use. `make cupti-check` holds it against NVIDIA's.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NVTX_TABLE_OF_CALLBACKS 1

enum { NVTX_MODULE_CORE = 1, NVTX_MODULE_CORE2 = 5 };

enum nvtx_core_function {
	NVTX_MARK_EX = 1,
	NVTX_MARK_A,
	NVTX_MARK_W,
	NVTX_START_EX,
	NVTX_START_A,
	NVTX_START_W,
	NVTX_END,
	NVTX_PUSH_EX,
	NVTX_PUSH_A,
	NVTX_PUSH_W,
	NVTX_POP,
};

enum nvtx_core2_function {
	NVTX_DOMAIN_MARK = 1,
	NVTX_DOMAIN_START,
	NVTX_DOMAIN_END,
	NVTX_DOMAIN_PUSH,
	NVTX_DOMAIN_POP,
	NVTX_REGISTER_A = 10,
	NVTX_REGISTER_W,
	NVTX_DOMAIN_CREATE_A,
	NVTX_DOMAIN_CREATE_W,
};

enum { NVTX_TEXT_ASCII = 1, NVTX_TEXT_WIDE, NVTX_TEXT_REGISTERED };

struct nvtx_event {
	uint16_t version, size;
	uint32_t unused[7];
	int32_t text_type;
	const void *text;
};

typedef void (*nvtx_function)(void);

struct nvtx_callbacks {
	size_t size;
	/* Gives, for each of a module's functions, the place of the pointer that NVTX calls. */
	int (*get_table)(int module, nvtx_function ***table, unsigned *size);
};

/* NVTX calls this once for each program or library that uses it. */
int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id));
