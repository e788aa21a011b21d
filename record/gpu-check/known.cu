/*
 * Launches known work in NVTX ranges, for kernels.py to find again. With an argument, it then
 * forks a child that exits, and is killed.
 */
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static const size_t BUFFER_BYTES = 16 << 20;
static const unsigned long long US = 1000, MS = 1000 * US;

static cudaStream_t streams[2];
static void *on_device, *on_host;

__device__ static unsigned long long gpu_time_ns()
{
	unsigned long long ns;

	asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
	return ns;
}

__global__ void wait_for(unsigned long long ns)
{
	unsigned long long start_ns = gpu_time_ns();

	while (gpu_time_ns() - start_ns < ns)
		continue;
}

static void launch(unsigned long long ns, int stream)
{
	// clang-format off
	wait_for<<<1, 32, 0, streams[stream]>>>(ns);
	// clang-format on
}

static void synchronize()
{
	cudaError_t status = cudaDeviceSynchronize();

	if (status == cudaSuccess)
		status = cudaGetLastError();
	if (status != cudaSuccess) {
		fprintf(stderr, "known: %s\n", cudaGetErrorString(status));
		exit(1);
	}
}

static void launch_kernels()
{
	nvtxRangePushA("unsynced");
	for (int i = 0; i < 5; i++)
		launch(2 * MS, 0);
	nvtxRangePop();
	synchronize();

	nvtxRangePushA("overlap");
	launch(5 * MS, 0);
	launch(5 * MS, 1);
	synchronize();
	nvtxRangePop();

	nvtxRangePushA("other thread");
	std::thread(launch, MS, 1).join();
	synchronize();
	nvtxRangePop();
}

static void launch_graph()
{
	cudaGraph_t graph;
	cudaGraphExec_t runnable;

	nvtxRangePushA("capture");
	cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
	for (int i = 0; i < 3; i++)
		launch(100 * US, 0);
	cudaMemsetAsync(on_device, 0, 4096, streams[0]);
	cudaStreamEndCapture(streams[0], &graph);
	cudaGraphInstantiateWithFlags(&runnable, graph, 0);
	nvtxRangePop();

	for (int i = 0; i < 2; i++) {
		nvtxRangeId_t range = nvtxRangeStartA("replay");

		cudaGraphLaunch(runnable, streams[0]);
		nvtxRangeEnd(range);
	}
}

static void download()
{
	nvtxDomainHandle_t domain = nvtxDomainCreateA("io");
	nvtxEventAttributes_t event = {};

	event.version = NVTX_VERSION;
	event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
	event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
	event.message.registered = nvtxDomainRegisterStringA(domain, "download");
	nvtxDomainRangePushEx(domain, &event);
	cudaMemcpyAsync(on_host, on_device, BUFFER_BYTES, cudaMemcpyDeviceToHost, streams[0]);
	synchronize();
	nvtxDomainRangePop(domain);
}

int main(int argc, char **)
{
	for (cudaStream_t &stream : streams)
		cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
	cudaMalloc(&on_device, BUFFER_BYTES);
	cudaMallocHost(&on_host, BUFFER_BYTES);
	/* The first launch loads the kernel. */
	launch(0, 0);
	launch(0, 1);
	synchronize();

	launch_kernels();
	launch_graph();
	download();
	if (argc == 1)
		return 0;
	if (fork() == 0)
		exit(0);
	wait(nullptr);
	sleep(1);
	return raise(SIGKILL);
}
