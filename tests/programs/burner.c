/*
 * burner WAY=MS...: uses that much CPU time in each way, in turn, as a phase of that name.
 * The ways are callers (3:1 between two), thread, child, library and wait (for a line of input).
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/label/client.h"

static int64_t cpu_ns(void)
{
	return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void spin(int64_t ns)
{
	for (int64_t end_ns = cpu_ns() + ns; cpu_ns() < end_ns;)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

static void heavy(int64_t ns)
{
	spin(ns * 3 / 4);
}

static void light(int64_t ns)
{
	spin(ns / 4);
}

static void *in_thread(void *ns)
{
	spin(*(int64_t *)ns);
	return NULL;
}

static void in_child(int64_t ns)
{
	if (fork() == 0) {
		spin(ns);
		_exit(0);
	}
	wait(NULL);
}

static void in_library(int64_t ns)
{
	static unsigned char data[1 << 19];
	void *zlib = dlopen("libz.so.1", RTLD_NOW);
	unsigned long (*adler)(unsigned long, const unsigned char *, unsigned);

	*(void **)&adler = dlsym(zlib, "adler32");
	for (int64_t end_ns = cpu_ns() + ns; cpu_ns() < end_ns;)
		adler(1, data, sizeof(data));
	dlclose(zlib);
}

static void burn(const char *way, int64_t ns)
{
	pthread_t thread;

	if (!strcmp(way, "callers")) {
		heavy(ns);
		light(ns);
	} else if (!strcmp(way, "thread")) {
		pthread_create(&thread, NULL, in_thread, &ns);
		pthread_join(thread, NULL);
	} else if (!strcmp(way, "child")) {
		in_child(ns);
	} else if (!strcmp(way, "library")) {
		in_library(ns);
	} else {
		getchar();
	}
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		char *ms = argv[i], *way = strsep(&ms, "=");

		label_send_named(MESSAGE_PHASE, way, 0);
		burn(way, ms ? strtol(ms, NULL, 10) * NS_PER_MS : 0);
	}
	return 0;
}
