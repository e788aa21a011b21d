/* labeler SCENE [N]: a program that uses libgpurec. The scenes are in main(). */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/label/lanes.h"
#include "record/lib/gpurec.h"

#define THREADS 4
#define CROWD 200

static long n = 1000;

/* A sanitizer would add the faults of its shadow memory. */
__attribute__((no_sanitize("address", "thread"))) static void touch(long pages)
{
	size_t page = (size_t)getpagesize(), size = (size_t)pages * page;
	volatile char *at = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)at, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < size; i += page)
		at[i] = 1;
	munmap((void *)at, size);
}

static void await_file(const char *name)
{
	for (int i = 0; i < 30000 && access(name, F_OK) < 0; i++)
		usleep(1000);
}

/* Makes the file "waiting", and waits for one of that name. */
static void pause_for(const char *name)
{
	close(creat("waiting", 0666));
	await_file(name);
}

static void in_threads(void *(*work)(void *))
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	close(creat("waiting", 0666));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void faults(void)
{
	gpurec_phase("before");
	usleep(20000);
	gpurec_phase("touch");
	touch(n);
	gpurec_phase("after");
	usleep(20000);
}

static void *label_often(void *unused)
{
	for (long i = 0; i < n; i++) {
		gpurec_begin("step");
		touch(1);
		gpurec_count("steps", 1);
		gpurec_result("last [ms]", (double)i);
		gpurec_end("step");
	}
	return unused;
}

static void threads(void)
{
	in_threads(label_often);
	gpurec_phase("touch");
	touch(1000);
	gpurec_phase("after");
}

static void *count_often(void *unused)
{
	for (long i = 0; i < n; i++) {
		gpurec_begin("work");
		gpurec_count("items", 1);
		gpurec_end("work");
	}
	return unused;
}

static void crowd(void)
{
	pthread_t threads[CROWD];

	for (int i = 0; i < CROWD; i++)
		pthread_create(&threads[i], NULL, count_often, NULL);
	for (int i = 0; i < CROWD; i++)
		pthread_join(threads[i], NULL);
}

/* Each child dies with a lane in its hands, and together they take them all. */
static void killed_senders(void)
{
	struct label_address address;

	label_address_find(&address);
	for (uint32_t lane = 0; lane < LABEL_LANES; lane++) {
		if (!fork()) {
			lane_claim(label_link_open(&address), (uint32_t)getpid(), 8, &lane);
			_exit(0);
		}
		wait(NULL);
	}
	count_often(NULL);
}

static void paced(void)
{
	for (long i = 0; i < n; i++) {
		gpurec_count("items", 1);
		gpurec_level("noise", (double)random());
		if (i % 100 == 0)
			usleep(1000);
	}
	close(creat("sent", 0666));
}

static void *touch_later(void *unused)
{
	await_file("go");
	touch(n);
	return unused;
}

static void waiting_threads(void)
{
	in_threads(touch_later);
}

static void flood(void)
{
	gpurec_phase("first");
	pause_for("go");
	for (long i = 0; i < n; i++) {
		gpurec_phase("flood");
		gpurec_count("items", 1);
	}
	close(creat("flooded", 0666));
	await_file("resumed");
	for (int i = 0; i < 30; i++) {
		usleep(10000);
		gpurec_phase("last");
	}
}

static void lost_values(void)
{
	gpurec_result("stale", 1);
	gpurec_result("fresh", 1);
	pause_for("go");
	for (long i = 0; i < n; i++)
		gpurec_count("items", 1);
	gpurec_count("late", 5);
	gpurec_result("stale", 2);
	close(creat("flooded", 0666));
	await_file("resumed");
	for (int i = 0; i < 10; i++) {
		usleep(10000);
		gpurec_count("late", 1);
		gpurec_result("fresh", 3);
	}
}

/* As a daemon does. Nothing may reach the files that get our descriptors' numbers. */
static void closes_files(void)
{
	gpurec_phase("first");
	if (!fork()) {
		gpurec_phase("child");
		_exit(0);
	}
	wait(NULL);
	for (int fd = 3; fd < 64; fd++)
		close(fd);
	for (int fd = 3; fd < 32; fd++)
		open("victim", O_RDWR | O_CREAT | O_APPEND, 0666);
	gpurec_phase("second");
}

static void odd_values(void)
{
	static char long_name[4001];

	for (size_t i = 0; i < 4000; i += 2)
		memcpy(long_name + i, "\xc3\xa9", 3);
	errno = EDOM;
	gpurec_phase(NULL);
	gpurec_phase(long_name);
	gpurec_count("page-faults", 7);
	gpurec_count("size [B]", 1);
	gpurec_count("size [kB]", 2);
	gpurec_count("size [B]", NAN);
	gpurec_result("loss", INFINITY);
	gpurec_result("wall", 1000);
	if (errno != EDOM)
		exit(1);
}

/* Reads of one event as a held-up sender delivers them: one too low, and one long after its stamp.
 */
static void stale_reads(void)
{
	struct label_address address;
	struct message message;
	int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	gpurec_phase("first");
	label_address_find(&address);
	touch(n);
	usleep(300000);
	for (int late = 0; late < 2; late++) {
		message = (struct message){
			.head = { .time_ns = late ? start_ns : clock_ns(CLOCK_MONOTONIC),
				  .word_count = PERF_WORD_VALUES + 1 },
			.body = { 1, 1, 1, late ? 1000000 : 1 },
		};
		message_set_texts(&message.head, late ? "late" : "low", "");
		label_datagram_send(&address, &message);
	}
}

static void *touch_now(void *unused)
{
	touch(n);
	return unused;
}

static void touch_here_and_in_threads(void *unused)
{
	touch_now(unused);
	in_threads(touch_now);
}

static void print_faults(const char *what, int status, const struct gpurec_reading *r)
{
	printf("%s,%d,%llu,%d\n", what, status, (unsigned long long)r[1].count,
	       r[1].running_ns == r[1].enabled_ns);
}

static void counting(void)
{
	struct gpurec_counters *c = gpurec_counters_open("task-clock,page-faults", 0);
	struct gpurec_counters *all = gpurec_counters_open("task-clock,faults", GPUREC_INHERIT);
	struct gpurec_reading r[2] = { 0 };

	puts("what,status,faults,full");
	touch(n);
	gpurec_counters_enable(c);
	touch(n);
	print_faults("running", gpurec_counters_read(c, r, 2), r);
	touch(n);
	gpurec_counters_disable(c);
	touch(n);
	print_faults("disabled", gpurec_counters_read(c, r, 2), r);
	gpurec_counters_reset(c);
	print_faults("reset", gpurec_counters_read(c, r, 2), r);
	print_faults("no room", gpurec_counters_read(c, r, 1), r);
	print_faults("thread", gpurec_measure(c, touch_here_and_in_threads, NULL, r, 2), r);
	print_faults("inherit",
		     gpurec_measure_until_full_read(all, touch_here_and_in_threads, NULL, r, 2, 3),
		     r);
	gpurec_counters_close(c);
	gpurec_counters_close(all);
}

static void names(void)
{
	for (long i = 0; i < n; i++) {
		char name[32];

		snprintf(name, sizeof(name), "n%ld", i);
		gpurec_count(name, 1);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "faults", faults },
		{ "threads", threads },
		{ "waiting-threads", waiting_threads },
		{ "crowd", crowd },
		{ "killed-senders", killed_senders },
		{ "paced", paced },
		{ "flood", flood },
		{ "lost-values", lost_values },
		{ "closes-files", closes_files },
		{ "odd-values", odd_values },
		{ "stale-reads", stale_reads },
		{ "counting", counting },
		{ "names", names },
	};

	if (argc > 2)
		n = strtol(argv[2], NULL, 10);
	for (size_t i = 0; argc > 1 && i < COUNT_OF(scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	return 2;
}
