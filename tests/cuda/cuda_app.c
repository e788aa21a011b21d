/*
 * cuda_app STEP...: a CUDA program for the stand-in driver and CUPTI. A step is WORD or WORD=VALUE;
 * see the table at the end. As PyTorch does, it has CUPTI mapped before CUDA starts: the file in
 * STANDIN_CUPTI, or else the stand-in of version 13.
 */
#include <dlfcn.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "tests/cuda/nvtx_client.h"
#include "tests/cuda/replay.h"

#define KERNEL_NS 500
#define NAME_COUNT 50
#define NAME_SIZE 200
#define LAUNCHES_PER_MS 1000

int cuInit(unsigned flags);

static const struct cupti_standin *cupti;
static uint32_t last_id = 1000000; /* past those of any capture */
static uint32_t device, thread, queue;
static const char *kernel_name = "work";
static uint64_t started;

static long number(const char *text)
{
	return strtol(text, NULL, 10);
}

static uint64_t now_ns(void)
{
	return (uint64_t)clock_ns(CLOCK_MONOTONIC);
}

static void add_kernel(uint32_t id, const char *name, uint64_t start, uint64_t end)
{
	if (cupti)
		cupti->add(queue, &(union record){ .kernel = { .kind = CUPTI_KERNEL,
							       .start = start,
							       .end = end,
							       .correlation = id,
							       .device = device,
							       .name = name } });
}

static void add_call(uint32_t id, uint64_t start)
{
	if (cupti)
		cupti->add(queue, &(union record){ .call = { .kind = CUPTI_DRIVER_CALL,
							     .start = start,
							     .end = start,
							     .thread = thread,
							     .correlation = id } });
}

static void launch_named(const char *name)
{
	uint64_t call_ns = now_ns();

	last_id++;
	add_kernel(last_id, name, call_ns + 100, call_ns + 100 + KERNEL_NS + last_id % 7 * 32);
	add_call(last_id, call_ns);
}

static void launch(const char *count)
{
	for (long i = 0; i < number(count); i++)
		launch_named(kernel_name);
}

static void launch_with_no_calls(const char *count)
{
	for (long i = 0; i < number(count); i++) {
		uint64_t start = now_ns();

		add_kernel(++last_id, kernel_name, start, start + KERNEL_NS);
	}
}

static void launch_untimed(const char *unused)
{
	add_kernel(++last_id, kernel_name, 0, 0);
}

static void launch_unfinished(const char *unused)
{
	queue = 1;
	add_kernel(++last_id, kernel_name, now_ns(), 0);
}

static void launch_on_wall_clock(const char *unused)
{
	uint64_t start = (uint64_t)clock_ns(CLOCK_REALTIME);

	add_kernel(++last_id, kernel_name, start, start + KERNEL_NS);
}

/* Launches kernels of long names at 1 M a second, and prints the tracer's ns for each. */
static void launch_steadily(const char *ms)
{
	static char names[NAME_COUNT][NAME_SIZE];
	int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	for (int i = 0; i < NAME_COUNT; i++)
		snprintf(names[i], NAME_SIZE, "kernel_%0*d", NAME_SIZE - 8, i);
	for (long i = 1; i <= number(ms); i++) {
		struct timespec due = timespec_from_ns(start_ns + i * NS_PER_MS);

		for (int k = 0; k < LAUNCHES_PER_MS; k++)
			launch_named(names[k % NAME_COUNT]);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
	}
	printf("%.1f\n", (double)cupti->callback_ns() / (double)number(ms) / LAUNCHES_PER_MS);
}

/* Prints the CPU time of a push and its pop, in ns. */
static void time_ranges(const char *count)
{
	int64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	long total = number(count);

	for (long i = 0; i < total; i++) {
		nvtx_push("", "forward");
		nvtx_pop("");
	}
	printf("%.1f\n", (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) / (double)total);
}

static void play(const char *path)
{
	if (cupti)
		replay(path, cupti);
}

static void set_name(const char *name)
{
	kernel_name = name;
}

static void set_device(const char *value)
{
	device = (uint32_t)number(value);
}

/* CUPTI keeps the launches that follow, as it does while a kernel runs, until `release`. */
static void hold(const char *unused)
{
	queue = 1;
}

static void release(const char *unused)
{
	cupti->hand_over(queue);
	queue = 0;
}

static void drop(const char *count)
{
	cupti->drop((size_t)number(count));
}

static void take_over(const char *how)
{
	cupti->take_over(!strcmp(how, "clock"));
}

static void push(const char *text)
{
	nvtx_push("", text);
}

static void start(const char *text)
{
	started = nvtx_start(text);
}

static void end(const char *unused)
{
	nvtx_end(started);
}

static void sleep_ms(const char *ms)
{
	usleep((useconds_t)number(ms) * 1000);
}

static void touch(const char *path)
{
	fclose(fopen(path, "w"));
}

static void await(const char *path)
{
	for (int tries = 0; access(path, F_OK) < 0 && tries < 3000; tries++)
		sleep_ms("10");
}

static void fork_child(const char *unused)
{
	int status = 0;

	if (fork() == 0)
		exit(0);
	if (wait(&status) < 0 || status)
		errx(1, "the child failed");
}

static void end_by_exit(const char *status)
{
	exit((int)number(status));
}

static void end_at_once(const char *status)
{
	_exit((int)number(status));
}

static void end_by_signal(const char *signal)
{
	raise((int)number(signal));
}

static const struct {
	const char *word;
	void (*run)(const char *value);
} steps[] = {
	{ "replay", play },
	{ "launch", launch },
	{ "uncalled", launch_with_no_calls },
	{ "untimed", launch_untimed },
	{ "unfinished", launch_unfinished },
	{ "mistimed", launch_on_wall_clock },
	{ "steadily", launch_steadily },
	{ "name", set_name },
	{ "device", set_device },
	{ "hold", hold },
	{ "release", release },
	{ "drop", drop },
	{ "takeover", take_over },
	{ "push", push },
	{ "pop", nvtx_pop },
	{ "start", start },
	{ "end", end },
	{ "mark", nvtx_mark },
	{ "ranges", time_ranges },
	{ "sleep", sleep_ms },
	{ "touch", touch },
	{ "await", await },
	{ "fork", fork_child },
	{ "exit", end_by_exit },
	{ "_exit", end_at_once },
	{ "signal", end_by_signal },
};

static void start_cuda(void)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *beside =
		xasprintf("%.*s/../cuda/libcupti.so.13", (int)(strrchr(self, '/') - self), self);
	const char *mapped = getenv("STANDIN_CUPTI") ?: beside;

	if (*mapped && !dlopen(mapped, RTLD_NOW))
		errx(1, "%s", dlerror());
	cuInit(0);

	void *library = dlopen("libcupti.so.12", RTLD_NOW | RTLD_NOLOAD)
				?: dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD);
	cupti = library ? dlsym(library, "cupti_standin") : NULL;
	thread = (uint32_t)syscall(SYS_gettid);
}

int main(int argc, char **argv)
{
	start_cuda();
	nvtx_load();
	for (int i = 1; i < argc; i++) {
		char *value = argv[i];
		const char *word = strsep(&value, "=");
		size_t k = 0;

		while (k < COUNT_OF(steps) && strcmp(steps[k].word, word) != 0)
			k++;
		if (k == COUNT_OF(steps))
			errx(2, "no step is named %s", word);
		steps[k].run(value ?: "");
	}
	return 0;
}
