/* Calls NVTX in every form, through NVIDIA's headers. With LIBRARY it is a library that does too.
 */
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

void call_from_library(void);

static nvtxEventAttributes_t *event(int type, nvtxMessageValue_t message)
{
	static nvtxEventAttributes_t attributes = { .version = NVTX_VERSION,
						    .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE };

	attributes.messageType = type;
	attributes.message = message;
	return &attributes;
}

#define ASCII(text) event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){ .ascii = (text) })
#define WIDE(text) event(NVTX_MESSAGE_TYPE_UNICODE, (nvtxMessageValue_t){ .unicode = (text) })
#define REGISTERED(handle) \
	event(NVTX_MESSAGE_TYPE_REGISTERED, (nvtxMessageValue_t){ .registered = (handle) })

#ifdef LIBRARY
/* It has tables of its own, and its own handle of the domain. */
void call_from_library(void)
{
	nvtxDomainMarkEx(nvtxDomainCreateA("io"), ASCII("library"));
	nvtxDomainRangePop(nvtxDomainCreateA("io"));
}
#else
static void *end_and_leave_open(void *id)
{
	nvtxRangeEnd(*(nvtxRangeId_t *)id);
	nvtxRangePop();
	nvtxRangePushA("left");
	return NULL;
}

int main(void)
{
	nvtxDomainHandle_t io = nvtxDomainCreateW(L"io");
	pthread_t thread;

	nvtxRangePop();
	if (nvtxRangePushA("a") != 0 || nvtxRangePushW(L"\u00e9\u20ac\U0001f600") != 1 ||
	    nvtxDomainRangePushEx(io, REGISTERED(nvtxDomainRegisterStringA(io, "read"))) != 0)
		return 1;
	nvtxRangePop();
	call_from_library();
	nvtxRangePushEx(ASCII("b"));
	nvtxRangePop();

	nvtxRangeId_t crossing = nvtxRangeStartA("crossing");
	pthread_create(&thread, NULL, end_and_leave_open, &crossing);
	pthread_join(thread, NULL);
	nvtxRangeEnd(crossing);
	nvtxRangeEnd(nvtxRangeStartW(L"c"));
	nvtxRangeEnd(nvtxRangeStartEx(WIDE(L"d")));
	nvtxDomainRangeEnd(
		io, nvtxDomainRangeStartEx(io, REGISTERED(nvtxDomainRegisterStringW(io, L"e"))));
	nvtxMarkA("f");
	nvtxMarkW(L"g");
	nvtxMarkEx(ASCII("h"));
	nvtxDomainDestroy(io);
	return 0;
}
#endif
#endif
