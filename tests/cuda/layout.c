/* Compiles only if our declarations agree with NVIDIA's headers. `make cupti-check` finds those. */
#include "record/inject/cupti_abi.h"
#include "record/inject/nvtx_abi.h"

#ifdef WITH_HEADERS
#include <cupti.h>
#include <nvtx3/nvToolsExt.h>

#define SAME(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #ours)
#define SIZE_OF(type, member) sizeof(((type *)0)->member)
#define PLACE(ours, member, theirs, their_member) \
	SAME(offsetof(struct ours, member), offsetof(theirs, their_member))
#define MEMBER(ours, member, theirs, their_member) \
	PLACE(ours, member, theirs, their_member); \
	SAME(SIZE_OF(struct ours, member), SIZE_OF(theirs, their_member))

/* Each CUPTI delivers the newest version of a record that it has. */
#if CUPTI_API_VERSION >= 130200
typedef CUpti_ActivityKernel11 kernel;
#elif CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 kernel;
#else
typedef CUpti_ActivityKernel9 kernel;
#endif
#if CUPTI_API_VERSION >= 26
typedef CUpti_ActivityMemcpy6 copy;
#else
typedef CUpti_ActivityMemcpy5 copy;
#endif
#if CUPTI_API_VERSION >= 130200
typedef CUpti_ActivityDevice6 device;
#elif CUPTI_API_VERSION >= 20
typedef CUpti_ActivityDevice5 device;
#else
typedef CUpti_ActivityDevice4 device;
#endif

_Static_assert(CUPTI_API_VERSION >= CUPTI_OLDEST && CUPTI_API_VERSION < CUPTI_TOO_NEW, "version");

SAME(CUPTI_OK, CUPTI_SUCCESS);
SAME(CUPTI_BAD_DEVICE, CUPTI_ERROR_INVALID_DEVICE);
SAME(CUPTI_NO_MORE_RECORDS, CUPTI_ERROR_MAX_LIMIT_REACHED);
SAME(CUPTI_UNINITIALIZED, CUPTI_ERROR_NOT_INITIALIZED);
SAME(CUPTI_NO_PRIVILEGE, CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
SAME(CUPTI_HAS_SUBSCRIBER, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME(CUPTI_COPY, CUPTI_ACTIVITY_KIND_MEMCPY);
SAME(CUPTI_FILL, CUPTI_ACTIVITY_KIND_MEMSET);
SAME(CUPTI_DRIVER_CALL, CUPTI_ACTIVITY_KIND_DRIVER);
SAME(CUPTI_RUNTIME_CALL, CUPTI_ACTIVITY_KIND_RUNTIME);
SAME(CUPTI_DEVICE, CUPTI_ACTIVITY_KIND_DEVICE);
SAME(CUPTI_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME(CUPTI_PEER_COPY, CUPTI_ACTIVITY_KIND_MEMCPY2);
SAME(CUPTI_DOMAIN_DRIVER, CUPTI_CB_DOMAIN_DRIVER_API);
SAME(CUPTI_DOMAIN_RUNTIME, CUPTI_CB_DOMAIN_RUNTIME_API);
SAME(CUPTI_FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME(CUPTI_SYSTEM_THREAD_IDS, CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
_Static_assert(CUPTI_DRIVER_TRACE_CBID_SIZE < CUPTI_MAX_FUNCTION_ID, "the driver's functions");
_Static_assert(CUPTI_RUNTIME_TRACE_CBID_SIZE < CUPTI_MAX_FUNCTION_ID, "the runtime's functions");

MEMBER(cupti_kernel, registers, kernel, registersPerThread);
MEMBER(cupti_kernel, start, kernel, start);
MEMBER(cupti_kernel, end, kernel, end);
MEMBER(cupti_kernel, device, kernel, deviceId);
MEMBER(cupti_kernel, stream, kernel, streamId);
MEMBER(cupti_kernel, grid[0], kernel, gridX);
MEMBER(cupti_kernel, grid[2], kernel, gridZ);
MEMBER(cupti_kernel, block[0], kernel, blockX);
MEMBER(cupti_kernel, block[2], kernel, blockZ);
MEMBER(cupti_kernel, correlation, kernel, correlationId);
MEMBER(cupti_kernel, name, kernel, name);

#define LIKE_A_COPY(theirs)                           \
	MEMBER(cupti_copy, bytes, theirs, bytes);     \
	MEMBER(cupti_copy, start, theirs, start);     \
	MEMBER(cupti_copy, end, theirs, end);         \
	MEMBER(cupti_copy, device, theirs, deviceId); \
	MEMBER(cupti_copy, stream, theirs, streamId)

LIKE_A_COPY(copy);
MEMBER(cupti_copy, direction, copy, copyKind);
MEMBER(cupti_copy, correlation, copy, correlationId);
LIKE_A_COPY(CUpti_ActivityMemset4);
MEMBER(cupti_copy, correlation, CUpti_ActivityMemset4, correlationId);
LIKE_A_COPY(CUpti_ActivityMemcpyPtoP4);
MEMBER(cupti_copy, direction, CUpti_ActivityMemcpyPtoP4, copyKind);
MEMBER(cupti_copy, peer_correlation, CUpti_ActivityMemcpyPtoP4, correlationId);

MEMBER(cupti_call, start, CUpti_ActivityAPI, start);
MEMBER(cupti_call, thread, CUpti_ActivityAPI, threadId);
MEMBER(cupti_call, correlation, CUpti_ActivityAPI, correlationId);

MEMBER(cupti_device, device, device, id);
MEMBER(cupti_device, uuid, device, uuid);
MEMBER(cupti_device, is_visible, device, isCudaVisible);

#define IS_DECLARED(name, ...) _Static_assert(sizeof(&name), #name);
CUPTI_NEEDED_FUNCTIONS(IS_DECLARED)
CUDA_FUNCTIONS(IS_DECLARED)
#if CUPTI_API_VERSION >= 27
CUPTI_OPTIONAL_FUNCTIONS(IS_DECLARED)
#endif

SAME(NVTX_TABLE_OF_CALLBACKS, NVTX_ETID_CALLBACKS);
SAME(NVTX_MODULE_CORE, NVTX_CB_MODULE_CORE);
SAME(NVTX_MODULE_CORE2, NVTX_CB_MODULE_CORE2);
SAME(NVTX_MARK_EX, NVTX_CBID_CORE_MarkEx);
SAME(NVTX_START_EX, NVTX_CBID_CORE_RangeStartEx);
SAME(NVTX_END, NVTX_CBID_CORE_RangeEnd);
SAME(NVTX_POP, NVTX_CBID_CORE_RangePop);
SAME(NVTX_DOMAIN_MARK, NVTX_CBID_CORE2_DomainMarkEx);
SAME(NVTX_DOMAIN_POP, NVTX_CBID_CORE2_DomainRangePop);
SAME(NVTX_REGISTER_A, NVTX_CBID_CORE2_DomainRegisterStringA);
SAME(NVTX_DOMAIN_CREATE_W, NVTX_CBID_CORE2_DomainCreateW);
SAME(NVTX_TEXT_WIDE, NVTX_MESSAGE_TYPE_UNICODE);
SAME(NVTX_TEXT_REGISTERED, NVTX_MESSAGE_TYPE_REGISTERED);
MEMBER(nvtx_event, text_type, nvtxEventAttributes_t, messageType);
MEMBER(nvtx_event, text, nvtxEventAttributes_t, message);
MEMBER(nvtx_callbacks, get_table, NvtxExportTableCallbacks, GetModuleFunctionTable);
#endif
