#include "record/source/sampling/live_names.h"

#include "record/source/sampling/jit_map.h"

#define MAX_WAITING_MIB 256

struct jit_process {
	uint32_t pid;
	struct jit_map *map;
	bool is_up_to_date, is_awaited;
	ARRAY(struct raw_sample) waiting; /* they own their frames */
};

static struct jit_process *find_process(const struct live_names *n, uint32_t pid)
{
	for (size_t i = 0; i < n->processes.count; i++)
		if (n->processes.items[i].pid == pid)
			return &n->processes.items[i];
	return NULL;
}

/* NULL if the sample has no generated code. */
static struct jit_process *process_of(struct live_names *n, const struct raw_sample *sample)
{
	bool has_generated = false;

	for (size_t i = 0; i < sample->frame_count; i++)
		has_generated |= sample->frames[i].kind == CODE_GENERATED;

	struct jit_process *p = has_generated ? find_process(n, sample->pid) : NULL;
	if (p || !has_generated)
		return p;
	p = ARRAY_ADD(n->processes);
	*p = (struct jit_process){ .pid = sample->pid,
				   .map = jit_map_new(sample->pid, n->source->run->zero_wall_ns) };
	/* A JVM that we do not follow to its end must not hold the log back. */
	p->is_awaited = jit_map_comes_at_exit(p->map) && n->source->run->starts_at_exec &&
			!n->source->setup->whole_machine;
	return p;
}

static const char *name_of(const struct live_names *n, const struct jit_process *p,
			   const struct raw_sample *sample, size_t index)
{
	const struct sampled_frame *frame = &sample->frames[index];
	/* A caller's address is the one to return to, unless it was interrupted by the kernel. */
	bool is_call = index && (frame[-1].kind != CODE_OF_KERNEL || frame->kind == CODE_OF_KERNEL);

	if (frame->kind == CODE_OF_KERNEL)
		return kernel_symbols_find(&n->kernel, frame->address - is_call);
	return p && frame->kind == CODE_GENERATED ? jit_map_find(p->map, frame->address - is_call)
						  : NULL;
}

static void put_named(struct live_names *n, struct jit_process *p, const struct raw_sample *sample)
{
	struct sample_tag phase = { SAMPLE_TAG_PHASE, sample->phase };

	if (p && !p->is_up_to_date) {
		jit_map_update(p->map);
		p->is_up_to_date = true;
	}
	n->frames.count = 0;
	for (size_t i = 0; i < sample->frame_count; i++)
		*ARRAY_ADD(n->frames) =
			(struct stack_frame){ .address = sample->frames[i].address,
					      .mapping = sample->frames[i].mapping,
					      .function = name_of(n, p, sample, i) };
	/* The weight is the period, so that the rate that was achieved does not matter. */
	source_put_sample(n->source, &(struct sample){ .time_ns = sample->time_ns,
						       .weight = number_from_uint(sample->period),
						       .event = sample->event,
						       .pid = sample->pid,
						       .tid = sample->tid,
						       .tags = &phase,
						       .tag_count = 1,
						       .frames = n->frames.items,
						       .frame_count = n->frames.count });
}

static size_t size_of(const struct raw_sample *sample)
{
	return sizeof(*sample) + sample->frame_count * sizeof(*sample->frames);
}

static void stop_waiting(struct live_names *n, struct jit_process *p)
{
	p->is_awaited = p->is_up_to_date = false;
	for (size_t i = 0; i < p->waiting.count; i++) {
		put_named(n, p, &p->waiting.items[i]);
		n->waiting_bytes -= size_of(&p->waiting.items[i]);
		free((void *)p->waiting.items[i].frames);
	}
	free(p->waiting.items);
	p->waiting.items = NULL;
	p->waiting.count = p->waiting.capacity = 0;
}

void live_names_put(struct live_names *n, const struct raw_sample *sample)
{
	struct jit_process *p = process_of(n, sample);

	if (p && p->is_awaited && n->waiting_bytes > (size_t)MAX_WAITING_MIB << 20) {
		source_warn(
			n->source,
			"a JVM's frames get no names, as its samples passed the limit of %d MiB before it exited; lower -F",
			MAX_WAITING_MIB);
		stop_waiting(n, p);
	}
	if (!p || !p->is_awaited) {
		put_named(n, p, sample);
		return;
	}

	struct raw_sample *kept = ARRAY_ADD(p->waiting);
	*kept = *sample;
	kept->phase = names_intern(&n->phases, sample->phase);
	kept->frames = xmemdup(sample->frames, sample->frame_count * sizeof(*sample->frames));
	n->waiting_bytes += size_of(sample);
}

void live_names_forget(struct live_names *n, uint32_t pid)
{
	struct jit_process *p = find_process(n, pid);

	if (!p)
		return;
	stop_waiting(n, p);
	jit_map_free(p->map);
	*p = n->processes.items[--n->processes.count];
}

int64_t live_names_end_batch(struct live_names *n)
{
	int64_t earliest_ns = INT64_MAX;

	for (size_t i = 0; i < n->processes.count; i++) {
		struct jit_process *p = &n->processes.items[i];

		p->is_up_to_date = false;
		if (p->waiting.count)
			earliest_ns = min_ns(earliest_ns, p->waiting.items->time_ns);
	}
	return earliest_ns;
}

void live_names_end_run(struct live_names *n)
{
	for (size_t i = 0; i < n->processes.count; i++) {
		stop_waiting(n, &n->processes.items[i]);
		jit_map_free(n->processes.items[i].map);
	}
	n->processes.count = 0;
	names_clear(&n->phases);
}

void live_names_free(struct live_names *n)
{
	kernel_symbols_free(&n->kernel);
	free(n->processes.items);
	free(n->frames.items);
}
