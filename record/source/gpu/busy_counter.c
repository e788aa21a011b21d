#include "record/source/gpu/busy_counter.h"

#include <math.h>

/* i915 samples the engines that it cannot track with a timer of 200 Hz. */
#define TIMER_STEP_NS (5 * NS_PER_MS)
#define LONGEST_LUMP_NS NS_PER_S

int64_t gpu_load_add(struct gpu_load *load, double busy_ns, int64_t elapsed_ns)
{
	int64_t most_owed_ns =
		min_ns(max_ns(load->owed_ns + load->silent_ns, TIMER_STEP_NS), LONGEST_LUMP_NS);
	int64_t due_ns = llround(fmin((double)load->owed_ns + fmax(busy_ns, 0),
				      (double)(elapsed_ns + most_owed_ns)));
	int64_t counted_ns = min_ns(due_ns, elapsed_ns);

	load->owed_ns = due_ns - counted_ns;
	load->silent_ns = busy_ns > 0 ? 0 : load->silent_ns + elapsed_ns - counted_ns;
	load->busy_ns += counted_ns;
	load->clock_ns += elapsed_ns;
	return counted_ns;
}

void gpu_load_put(struct source *src, int stream, int64_t time_ns, const struct gpu_load *load)
{
	source_put(src, stream,
		   &(struct reading){ .time_ns = time_ns,
				      .value = number_from_int(load->busy_ns),
				      .extra[0] = number_from_int(load->clock_ns) });
}
