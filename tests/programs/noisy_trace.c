/* noisy_trace log|csv ROWS: eight integer random walks, read every millisecond with jitter. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/log/writer.h"
#include "common/output/out.h"

#define STREAMS 8

static int64_t random_below(int64_t limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005u + 1442695040888963407u;
	return (int64_t)(state >> 33) % limit;
}

int main(int argc, char **argv)
{
	struct error err = { 0 };
	int64_t levels[STREAMS];

	if (argc != 3)
		return STATUS_USAGE;

	struct out *csv = strcmp(argv[1], "csv") ? NULL : out_open(NULL, NULL, 0, &err);
	struct log_writer *w = log_writer_to_fd(STDOUT_FILENO, "standard output");
	log_begin_run(w, 0, 0);
	for (int i = 0; i < STREAMS; i++) {
		char name[] = { 's', (char)('0' + i), '\0' };

		levels[i] = 30000;
		log_add_stream(
			w, &(struct stream){ .name = name, .unit = "W", .period_ns = NS_PER_MS });
		if (csv)
			out_printf(csv, "%s,%s%s", i ? "" : "t_us", name,
				   i == STREAMS - 1 ? "\n" : "");
	}
	for (int64_t row = 0, rows = strtoll(argv[2], NULL, 10); row < rows; row++) {
		int64_t time_ns = row * NS_PER_MS + (row ? random_below(200) * NS_PER_US : 0);

		log_set_watermark(w, time_ns);
		if (csv)
			out_number(csv, number_from_int(time_ns / NS_PER_US));
		for (uint32_t i = 0; i < STREAMS; i++) {
			levels[i] += random_below(1001) - 500 + (30000 - levels[i]) / 100;

			struct number value = number_from_int(levels[i]);
			if (!csv) {
				log_put_value(w, i, time_ns, value);
				continue;
			}
			out_char(csv, ',');
			out_number(csv, value);
		}
		if (csv)
			out_char(csv, '\n');
	}
	if (csv)
		out_close(csv, 0, &err);
	else
		log_end_run(w, 0, &err);
	log_writer_free(w);
	return (int)err.status;
}
