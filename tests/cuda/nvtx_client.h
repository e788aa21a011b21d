/* Calls an NVTX tool as NVIDIA's headers would, which the machine may not have. */
#pragma once

#include <stdint.h>

/* Without a tool, the calls do nothing. */
void nvtx_load(void);
/* A domain's name may be "". */
void nvtx_push(const char *domain, const char *text);
void nvtx_pop(const char *domain);
uint64_t nvtx_start(const char *text);
void nvtx_end(uint64_t id);
void nvtx_mark(const char *text);
