#include "common/value/gpu_activity.h"

#include <string.h>

#include "common/base/clock.h"

/* An edge is a launch's class and these. */
enum { EDGE_CLASS = 3, EDGE_IS_END = 4, EDGE_ENDS_WAIT = 8 };

enum activity kernel_activity(const char *name)
{
	/* Case counts in these, which also lie in such names as FuncClamp and SrcClass. */
	static const char *const libraries[] = { "nccl", "Nccl", "NCCL", "rccl", "Rccl", "RCCL" };
	/* Other libraries, and the kernels of PyTorch, vLLM and TensorRT-LLM that bypass them. */
	static const char *const marks[] = {
		"msccl",	   "nvshmem",	       "deep_ep",
		"shot_all_reduce", "multimem_all_",    "cross_device_reduce",
		"ShotAllReduce",   "allreduce_fusion",
	};

	for (size_t i = 0; i < COUNT_OF(libraries); i++)
		if (strstr(name, libraries[i]))
			return BUSY_COLLECTIVE;
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (strcasestr(name, marks[i]))
			return BUSY_COLLECTIVE;
	return BUSY_COMPUTE;
}

static unsigned holding_now(const struct gpu_activity *a)
{
	for (enum activity class = BUSY_COMPUTE; class < BUSY; class ++)
		if (a->running[class])
			return 1u << class | 1u << BUSY;
	return a->waiting ? 0 : 1u << STARVED;
}

void gpu_activity_init(struct gpu_activity *a, int64_t now_ns, activity_total_fn *give,
		       void *context)
{
	*a = (struct gpu_activity){ .give = give, .context = context, .now_ns = now_ns };
	a->total_ns[STARVED] = now_ns;
}

void gpu_activity_give(struct gpu_activity *a, enum activity activity)
{
	a->given_ns[activity] = a->now_ns;
	a->give(a->context, activity, a->now_ns, a->total_ns[activity]);
}

static void give_total(struct gpu_activity *a, enum activity activity)
{
	if (a->given_ns[activity] < a->now_ns)
		gpu_activity_give(a, activity);
}

/* Nothing changes between now and time_ns. */
static void pass_time(struct gpu_activity *a, int64_t time_ns)
{
	if (time_ns <= a->now_ns)
		return;

	unsigned holding = holding_now(a);
	for (enum activity i = 0; i < ACTIVITIES; i++) {
		if ((holding ^ a->held) >> i & 1)
			give_total(a, i);
		a->total_ns[i] += holding >> i & 1 ? time_ns - a->now_ns : 0;
	}
	a->held = holding;
	a->now_ns = time_ns;
}

static void sweep(struct gpu_activity *a, int64_t until_ns)
{
	while (time_heap_earliest(&a->edges) <= until_ns) {
		struct time_heap_entry edge = time_heap_pop(&a->edges);

		pass_time(a, edge.time_ns);
		if (edge.number & EDGE_IS_END)
			a->running[edge.number & EDGE_CLASS]--;
		else
			a->running[edge.number & EDGE_CLASS]++;
		a->waiting -= !!(edge.number & EDGE_ENDS_WAIT);
	}
	pass_time(a, until_ns);
}

void gpu_activity_add(struct gpu_activity *a, const struct launch *launch, enum activity class)
{
	bool waits = launch->has_call && launch->call_ns < launch->start_ns;

	sweep(a, launch->time_ns);
	a->waiting += waits;
	time_heap_add(&a->edges,
		      (struct time_heap_entry){ .time_ns = launch->start_ns,
						.number = class | (waits ? EDGE_ENDS_WAIT : 0) });
	time_heap_add(&a->edges, (struct time_heap_entry){ .time_ns = launch_end_ns(launch),
							   .number = class | EDGE_IS_END });
}

void gpu_activity_settle(struct gpu_activity *a, int64_t time_ns)
{
	sweep(a, time_ns);
	for (enum activity i = 0; i < ACTIVITIES; i++)
		give_total(a, i);
}

void gpu_activity_free(struct gpu_activity *a)
{
	free(a->edges.entries.items);
}
