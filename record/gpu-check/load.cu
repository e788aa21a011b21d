// The workloads of the GPU check. All but the first use only CUDA's first device.
//
// load steady: keeps every device busy until it is killed.
// load square ON_MS OFF_MS CYCLES: alternates a full load and rest, and prints each phase's name.
// load malloc, load launch: loop until killed, and print each turn's end in ns of CLOCK_MONOTONIC.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <vector>

constexpr int BLOCKS = 4096, THREADS = 256;
// A short kernel takes about a millisecond or less, so that a phase ends on time.
constexpr int LONG_TURNS = 1 << 16, SHORT_TURNS = 1 << 11;
constexpr int LAUNCHES_PER_TURN = 200;
constexpr size_t ALLOCATION_BYTES = 64 << 20;
constexpr long long NS_PER_MS = 1000000, NS_PER_S = 1000000000;

// The value never settles, since a unit that computes the same bits again draws little power.
__global__ void spin(float *values, int turns)
{
	int at = blockIdx.x * blockDim.x + threadIdx.x;
	float x = (at % 1000) * 1e-3f;

	for (int turn = 0; turn < turns; turn++)
		x = fmaf(x, x, -1.9f);
	values[at] = x;
}

__global__ void do_nothing()
{
}

static void check(cudaError_t status)
{
	if (status != cudaSuccess) {
		std::fprintf(stderr, "load: %s\n", cudaGetErrorString(status));
		std::exit(1);
	}
}

static long long now_ns()
{
	timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static float *new_values()
{
	float *values;

	check(cudaMalloc(&values, BLOCKS * THREADS * sizeof(float)));
	return values;
}

static void run_steady()
{
	int count = 0;

	check(cudaGetDeviceCount(&count));
	std::vector<float *> values(count);
	for (int device = 0; device < count; device++) {
		check(cudaSetDevice(device));
		values[device] = new_values();
	}
	// A launch waits once the device's queue is full.
	for (;;) {
		for (int device = 0; device < count; device++) {
			check(cudaSetDevice(device));
			spin<<<BLOCKS, THREADS>>>(values[device], LONG_TURNS);
			check(cudaGetLastError());
		}
	}
}

static void spin_briefly(float *values)
{
	spin<<<BLOCKS, THREADS>>>(values, SHORT_TURNS);
	check(cudaGetLastError());
	check(cudaDeviceSynchronize());
}

static void run_square(long long on_ns, long long off_ns, int cycles)
{
	float *values = new_values();

	// The first launch also loads the kernel.
	spin_briefly(values);

	long long edge_ns = now_ns();
	for (int cycle = 0; cycle < cycles; cycle++) {
		std::puts("on");
		edge_ns += on_ns;
		while (now_ns() < edge_ns)
			spin_briefly(values);
		std::puts("off");
		edge_ns += off_ns;

		timespec until = { edge_ns / NS_PER_S, edge_ns % NS_PER_S };
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr);
	}
	std::puts("tail");
}

static void allocate()
{
	void *memory;

	check(cudaMalloc(&memory, ALLOCATION_BYTES));
	check(cudaFree(memory));
}

static void launch()
{
	for (int i = 0; i < LAUNCHES_PER_TURN; i++)
		do_nothing<<<1, 32>>>();
	check(cudaGetLastError());
	check(cudaDeviceSynchronize());
}

static void run_loop(void (*turn)())
{
	for (;;) {
		turn();
		std::printf("%lld\n", now_ns());
	}
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	std::setvbuf(stdout, nullptr, _IOLBF, 0);
	if (!std::strcmp(mode, "steady")) {
		run_steady();
	} else if (!std::strcmp(mode, "square") && argc == 5) {
		run_square(std::atoi(argv[2]) * NS_PER_MS, std::atoi(argv[3]) * NS_PER_MS,
			   std::atoi(argv[4]));
	} else if (!std::strcmp(mode, "malloc")) {
		run_loop(allocate);
	} else if (!std::strcmp(mode, "launch")) {
		run_loop(launch);
	} else {
		std::fputs("usage: load steady | square ON_MS OFF_MS CYCLES | malloc | launch\n",
			   stderr);
		return 2;
	}
	return 0;
}
