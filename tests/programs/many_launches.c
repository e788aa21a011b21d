/* many_launches COUNT: a log of training steps, each with 500 launches of 100 kernels. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/log/writer.h"

#define KERNELS 100
#define LAUNCHES_IN_STEP 500

static int64_t random_below(int64_t limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005u + 1442695040888963407u;
	return (int64_t)(state >> 33) % limit;
}

static void put_label(struct log_writer *w, int64_t time_ns, enum label_kind kind)
{
	log_set_watermark(w, time_ns);
	log_put_label(w, &(struct label){ time_ns, kind, "step", "7", .process = 7 });
}

static void put_step(struct log_writer *w, struct launch *l, char names[KERNELS][16])
{
	put_label(w, l->call_ns, LABEL_BEGIN);
	for (int i = 0; i < LAUNCHES_IN_STEP; i++) {
		int kernel = i * 37 % KERNELS;
		int64_t free_ns = launch_end_ns(l);

		l->name = names[kernel];
		l->call_ns += 15000 + random_below(10000);
		l->start_ns =
			(free_ns > l->call_ns ? free_ns : l->call_ns) + 1000 + random_below(500);
		l->duration_ns =
			(int64_t)(kernel + 5) * (300 + random_below(30)) + random_below(32);
		log_put_launch(w, l);
	}
	put_label(w, ++l->call_ns, LABEL_END);
}

int main(int argc, char **argv)
{
	struct launch launch = { .has_call = true, .device = "gpu0", .track = "7", .process = 7 };
	struct error err = { 0 };
	char names[KERNELS][16];

	if (argc != 2)
		return STATUS_USAGE;
	for (int i = 0; i < KERNELS; i++)
		snprintf(names[i], sizeof(names[i]), "kernel%d", i);

	struct log_writer *w = log_writer_to_fd(STDOUT_FILENO, "standard output");
	log_begin_run(w, 0, 0);
	for (int64_t left = strtoll(argv[1], NULL, 10); left > 0; left -= LAUNCHES_IN_STEP)
		put_step(w, &launch, names);
	log_end_run(w, launch_end_ns(&launch), &err);
	log_writer_free(w);
	return (int)err.status;
}
