/* NVIDIA's management library, loaded at run time. */
#pragma once

#include <pthread.h>

#include "record/source/gpu/device.h"
#include "record/source/gpu/nvml_abi.h"

struct nvml {
	void *library;
	pthread_mutex_t lock;
	bool tried_init;
	int init_status;
	bool is_stuck; /* a call has not returned, so what it may use is never freed */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declarator */
#define NV_POINTER(name, symbol, parameters) int(*name) parameters;
	NV_FUNCTIONS(NV_POINTER)
#undef NV_POINTER
};

#define NVML_CALL(nv, name, ...) ((nv)->name ? (nv)->name(__VA_ARGS__) : NV_FUNCTION_NOT_FOUND)

/*
 * Loads NVML, puts its GPUs in the list, and takes out those that it hides from this process. If
 * all NVIDIA GPUs are asleep, it leaves them so, and without handles. Returns NULL if it cannot
 * serve, or does not answer in time. `problem` gets the cause and cure, also of a single GPU that
 * does not answer.
 */
struct nvml *nvml_open(struct gpu_list *list, int root_fd, struct error *problem);
/* Accepts NULL. */
void nvml_close(struct nvml *nv);

/* Until the first run: whether the GPU has a handle, or will get one when it wakes. */
static inline bool nvml_serves(const struct nvml *nv, const struct gpu *gpu)
{
	return gpu->nvml || (nv && !nv->tried_init && gpu_driver_is(gpu, "nvidia"));
}

/* The handle of a GPU that has woken since. For any thread. Returns an nv_status. */
int nvml_attach(struct nvml *nv, const char *address, struct nvml_device **device);

/* These two return an nv_status. `type` is NV_DOUBLE or one of those beside it. */
int nvml_value(int type, union nv_value got, int64_t *value);
int nvml_field(const struct nvml *nv, struct nvml_device *device, int id, int64_t *value);

/* "CAUSE; CURE", or the cause alone where there is no cure. */
const char *nvml_explain(int status);
enum missing nvml_missing(int status);

/* Whether a trial's status rules its stream out. Any other failure may pass. */
static inline bool nvml_is_lacking(int status)
{
	return nvml_missing(status) == MISSING_UNSUPPORTED ||
	       nvml_missing(status) == MISSING_DENIED || status == NV_TIMEOUT;
}
