// Keeps every CUDA device busy until it is killed, for `make gpu-check`.
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int BLOCKS = 4096, THREADS = 256, TURNS = 1 << 16;

__global__ void spin(float *values)
{
	int at = blockIdx.x * blockDim.x + threadIdx.x;
	float x = values[at];

	for (int turn = 0; turn < TURNS; turn++)
		x = fmaf(x, 0.999f, 0.5f);
	values[at] = x;
}

static void check(cudaError_t status)
{
	if (status != cudaSuccess) {
		std::fprintf(stderr, "cuda-load: %s\n", cudaGetErrorString(status));
		std::exit(1);
	}
}

int main()
{
	int count = 0;

	check(cudaGetDeviceCount(&count));
	std::vector<float *> values(count);
	for (int device = 0; device < count; device++) {
		check(cudaSetDevice(device));
		check(cudaMalloc(&values[device], BLOCKS * THREADS * sizeof(float)));
		check(cudaMemset(values[device], 0, BLOCKS * THREADS * sizeof(float)));
	}
	// A launch waits once the device's queue is full.
	for (;;) {
		for (int device = 0; device < count; device++) {
			check(cudaSetDevice(device));
			spin<<<BLOCKS, THREADS>>>(values[device]);
			check(cudaGetLastError());
		}
	}
}
