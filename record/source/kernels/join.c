#include "record/source/kernels/join.h"

#include "record/source/kernels/devices.h"

/* A sweep after so many calls finds a waiting launch's call long before another takes its place. */
#define CALLS_PER_SWEEP (JOIN_CALLS / 8)
/* No launch waits this long for its call, nor starts this long before it. */
#define LONGEST_QUEUE_NS (24 * 3600 * NS_PER_S)
#define LONGEST_LEAD_NS NS_PER_S

struct kept_call {
	int64_t start_ns; /* 0 in an empty place */
	uint32_t id, thread;
};

void join_add_device(struct join *j, const struct device_item *device)
{
	int gpu = gpu_number_of(j->output->src, device);
	bool is_from_driver = *device->address;

	if (gpu == NO_GPU || device->head.id >= TRACER_MAX_DEVICES)
		return;
	if (is_from_driver || !j->devices[device->head.id].is_known)
		j->devices[device->head.id] = (struct joined_device){ true, (uint32_t)gpu };
}

void join_add_name(struct join *j, uint32_t slot, const char *name)
{
	if (!j->names)
		j->names = xcalloc(TRACER_NAME_SLOTS, sizeof(*j->names));
	j->names[slot % TRACER_NAME_SLOTS] = launch_output_keep_name(j->output, name);
}

void join_add_call(struct join *j, const struct call_item *call)
{
	if (!j->calls)
		j->calls = xcalloc(JOIN_CALLS, sizeof(*j->calls));

	/* A call of the runtime shares its id with the driver's call inside it. The outer counts.
	 */
	struct kept_call *kept = &j->calls[call->head.id % JOIN_CALLS];
	if (!kept->start_ns || kept->id != call->head.id || call->start_ns < kept->start_ns)
		*kept = (struct kept_call){ call->start_ns, call->head.id, call->thread };
	if (++j->calls_since_sweep == CALLS_PER_SWEEP)
		join_sweep(j, 0);
}

static bool find_call(const struct join *j, const struct launch_item *item, struct call_item *call)
{
	const struct kept_call *kept = j->calls ? &j->calls[item->head.id % JOIN_CALLS] : NULL;

	if (!kept || kept->start_ns <= 0 || kept->id != item->head.id ||
	    kept->start_ns < item->start_ns - LONGEST_QUEUE_NS ||
	    kept->start_ns > item->start_ns + LONGEST_LEAD_NS)
		return false;
	*call = (struct call_item){ .start_ns = kept->start_ns, .thread = kept->thread };
	return true;
}

static void assume_cuda_number(struct join *j, uint32_t device)
{
	j->devices[device] = (struct joined_device){ true, device };
	launch_output_note(j->output, NOTE_WARNING, 0,
			   "CUDA's device %u matches no GPU that gpurec found, so the launches on "
			   "gpu%u are numbered as their process numbers them",
			   device, device);
}

/* Returns whether it did. */
static bool put_if_whole(struct join *j, const struct traced_launch *launch, bool is_expired)
{
	const struct joined_device *device = &j->devices[launch->item.device];
	struct call_item call;
	bool has_call = find_call(j, &launch->item, &call);

	if (!is_expired && (!has_call || (!device->is_known && !j->has_all_devices)))
		return false;
	if (!device->is_known)
		assume_cuda_number(j, launch->item.device);
	launch_output_put(j->output, launch, has_call ? &call : NULL, j->process, device->gpu);
	return true;
}

static void keep_waiting(struct join *j, const struct traced_launch *launch)
{
	struct call_item call;
	int64_t first_ns = launch->item.start_ns;

	if (find_call(j, &launch->item, &call))
		first_ns = min_ns(first_ns, call.start_ns);
	if (!j->waiting.count || first_ns < j->earliest_waiting_ns)
		j->earliest_waiting_ns = first_ns;
	*ARRAY_ADD(j->waiting) = *launch;
}

static void sweep(struct join *j, int64_t expired_ns, size_t most_kept)
{
	size_t count = j->waiting.count;

	j->waiting.count = j->calls_since_sweep = 0;
	for (size_t i = 0; i < count; i++) {
		struct traced_launch launch = j->waiting.items[i];

		if (!put_if_whole(j, &launch,
				  launch.item.end_ns < expired_ns || count - i > most_kept))
			keep_waiting(j, &launch);
	}
}

void join_sweep(struct join *j, int64_t expired_ns)
{
	sweep(j, expired_ns, JOIN_MAX_WAITING);
}

static const char *name_of(const struct join *j, const struct launch_item *item)
{
	/* By CUpti_ActivityMemcpyKind. */
	static const char *const copies[] = { "copy",	   "copy HtoD", "copy DtoH", "copy HtoA",
					      "copy AtoH", "copy AtoA", "copy AtoD", "copy DtoA",
					      "copy DtoD", "copy HtoH", "copy PtoP" };

	if (item->head.type == ITEM_FILL)
		return "fill";
	if (item->head.type == ITEM_COPY)
		return copies[item->name < COUNT_OF(copies) ? item->name : 0];
	return j->names ? j->names[item->name % TRACER_NAME_SLOTS] : NULL;
}

bool join_add_launch(struct join *j, const struct launch_item *item)
{
	const struct traced_launch launch = { *item, name_of(j, item) };

	if (!launch.name || item->device >= TRACER_MAX_DEVICES)
		return false;
	if (put_if_whole(j, &launch, false))
		return true;
	keep_waiting(j, &launch);
	if (j->waiting.count == JOIN_MAX_WAITING)
		sweep(j, 0, JOIN_MAX_WAITING / 2);
	return true;
}

void join_free(struct join *j)
{
	free((void *)j->names);
	free(j->calls);
	free(j->waiting.items);
}
