#include "record/source/table.h"

/* Each is in the file of its name. */
source_open_fn gpu_open, rapl_open, cpu_open, mem_open, proc_open, file_open, perf_open,
	labels_open, sampling_open;

/* The order of opening, of reading and of the default columns. A source that takes unmet requests
 * goes after those that could meet them, and one that asks for the phase goes after the labels. */
source_open_fn *const source_table[] = {
	/* The devices */
	gpu_open,
	rapl_open,

	/* The machine and the processes */
	cpu_open,
	mem_open,
	proc_open,
	file_open,

	/* Events and labels */
	perf_open,
	labels_open,

	/* Samples */
	sampling_open,

	NULL,
};
