/*
 * The part of CUPTI and of CUDA's driver that we use. Each record is the start of NVIDIA's, which
 * is the same from CUPTI 11.8 to 13.2. `make cupti-check` holds all this against NVIDIA's headers.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* As cuptiGetVersion() gives them: 11.8 to 12.1 are 18, 12.9 is 27, and 13.0 is 130000. */
#define CUPTI_OLDEST 18
#define CUPTI_TOO_NEW 140000

enum {
	CUPTI_OK = 0,
	CUPTI_BAD_DEVICE = 2,
	CUPTI_NO_MORE_RECORDS = 12,
	CUPTI_UNINITIALIZED = 15,
	CUPTI_NO_PRIVILEGE = 35,
	CUPTI_HAS_SUBSCRIBER = 39,
};

enum cupti_kind {
	CUPTI_COPY = 1,
	CUPTI_FILL = 2,
	CUPTI_DRIVER_CALL = 4,
	CUPTI_RUNTIME_CALL = 5,
	CUPTI_DEVICE = 8,
	CUPTI_KERNEL = 10, /* CONCURRENT_KERNEL, since KERNEL makes them run one at a time */
	CUPTI_PEER_COPY = 22,
};

enum { CUPTI_DOMAIN_DRIVER = 1, CUPTI_DOMAIN_RUNTIME = 2 };

#define CUPTI_MAX_FUNCTION_ID 2000 /* CUDA 13.0 has about 800 */
#define CUPTI_FLUSH_FORCED 1
#define CUPTI_SYSTEM_THREAD_IDS 1

struct cupti_kernel {
	uint32_t kind;
	uint16_t unused1, registers;
	uint32_t unused2[2];
	uint64_t start, end, unused3;
	uint32_t device, context, stream;
	uint32_t grid[3], block[3];
	uint32_t unused4[4];
	uint32_t correlation;
	uint64_t unused5;
	const char *name;
};

/* Also a fill, which has no direction. */
struct cupti_copy {
	uint32_t kind;
	uint8_t direction, unused1[3];
	uint64_t bytes, start, end;
	uint32_t device, context, stream, correlation;
	uint32_t unused2[3];
	uint32_t peer_correlation; /* in place of `correlation`, in a CUPTI_PEER_COPY */
};

struct cupti_call {
	uint32_t kind, function;
	uint64_t start, end;
	uint32_t process, thread, correlation;
};

struct cupti_device {
	uint32_t kind;
	uint32_t unused1[27];
	uint32_t device, unused2;
	uint8_t uuid[16];
	const char *name;
	uint8_t is_visible;
};

typedef void cupti_request_fn(uint8_t **buffer, size_t *size, size_t *max_records);
typedef void cupti_complete_fn(void *context, uint32_t stream, uint8_t *buffer, size_t size,
			       size_t used);
typedef void cupti_callback_fn(void *data, int domain, uint32_t function, const void *details);

/* Each returns an int, which is 0 for success. X takes the name and the parameters. */
#define CUPTI_NEEDED_FUNCTIONS(X)                                                           \
	X(cuptiGetVersion, uint32_t *version)                                               \
	X(cuptiSetThreadIdType, int type)                                                   \
	X(cuptiActivityRegisterTimestampCallback, uint64_t (*now)(void))                    \
	X(cuptiActivityRegisterCallbacks, cupti_request_fn *, cupti_complete_fn *)          \
	X(cuptiActivityEnable, int kind)                                                    \
	X(cuptiActivityGetNextRecord, uint8_t *buffer, size_t used, void **record)          \
	X(cuptiActivityGetNumDroppedRecords, void *context, uint32_t stream, size_t *count) \
	X(cuptiActivityFlushAll, uint32_t flags)

#define CUPTI_OPTIONAL_FUNCTIONS(X)                                               \
	X(cuptiSubscribe, void **subscriber, cupti_callback_fn *, void *data)     \
	X(cuptiUnsubscribe, void *subscriber)                                     \
	X(cuptiGetResultString, int result, const char **text)                    \
	X(cuptiGetTimestamp, uint64_t *now)                                       \
	X(cuptiGetCallbackName, int domain, uint32_t function, const char **name) \
	X(cuptiActivityEnableDriverApi, uint32_t function, uint8_t enable)        \
	X(cuptiActivityEnableRuntimeApi, uint32_t function, uint8_t enable)

#define CUDA_FUNCTIONS(X)                             \
	X(cuDriverGetVersion, int *version)           \
	X(cuDeviceGetCount, int *count)               \
	X(cuDeviceGet, int *device, int number)       \
	X(cuDeviceGetUuid, uint8_t *uuid, int device) \
	X(cuDeviceGetPCIBusId, char *text, int size, int device)

/* CUDA's driver calls this from cuInit(). */
int InitializeInjection(void);
