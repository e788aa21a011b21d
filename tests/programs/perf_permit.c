/*
 * perf_permit user|kernel|machine: may perf events count this process's user code, its kernel code
 * too, or a whole CPU? Exits 0 if so, and 1 if not. Tests skip by this, and it shares no code with
 * the product, so that a broken product cannot have its tests skipped.
 */
#include <linux/perf_event.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const char *what = argc == 2 ? argv[1] : "";
	bool user = !strcmp(what, "user"), machine = !strcmp(what, "machine");
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_CPU_CLOCK,
					.exclude_kernel = user };

	if (!user && !machine && strcmp(what, "kernel") != 0)
		return 2;
	return syscall(SYS_perf_event_open, &attr, machine ? -1 : 0, machine ? 0 : -1, -1, 0) < 0;
}
