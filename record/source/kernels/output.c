#include "record/source/kernels/output.h"

#include <stdio.h>

#include "record/source/core/source_set.h"

/* Half of what a run's definitions may take. */
#define MAX_NAME_MIB 32
#define OTHER_KERNELS "(other kernels)"

static bool is_stalled(const struct launch_output *o)
{
	return o->src->slot->set->backpressure.is_stalled;
}

void launch_output_begin(struct launch_output *o)
{
	o->has_begun = true;
	o->end_ns = INT64_MAX;
}

const char *launch_output_keep_name(struct launch_output *o, const char *name)
{
	size_t known = o->names.count;

	if (o->name_bytes <= MAX_NAME_MIB << 20 || names_find(&o->names, name) != NAMES_NONE) {
		name = names_intern(&o->names, *name ? name : "(unnamed)");
		o->name_bytes += o->names.count > known ? strlen(name) : 0;
		return name;
	}
	launch_output_note(o, NOTE_WARNING, 0,
			   "the kernels' names passed the limit of %d MiB in a run, so new ones "
			   "are all named " OTHER_KERNELS,
			   MAX_NAME_MIB);
	return OTHER_KERNELS;
}

static const char *thread_text(struct launch_output *o, uint32_t thread)
{
	if (thread != o->thread || !*o->thread_text)
		number_format(o->thread_text, number_from_uint(thread));
	o->thread = thread;
	return o->thread_text;
}

static const char *gpu_text(struct launch_output *o, uint32_t gpu)
{
	if (gpu != o->gpu || !*o->gpu_text)
		snprintf(o->gpu_text, sizeof(o->gpu_text), "gpu%u", gpu);
	o->gpu = gpu;
	return o->gpu_text;
}

void launch_output_put(struct launch_output *o, const struct traced_launch *traced,
		       const struct call_item *call, uint32_t process, uint32_t gpu)
{
	const struct launch_item *item = &traced->item;
	int64_t zero_ns = o->src->run->zero_ns, call_ns = call ? call->start_ns : item->start_ns;

	if (!o->has_begun || item->end_ns < zero_ns || call_ns > o->end_ns)
		return;
	if (is_stalled(o)) {
		o->left_out++;
		return;
	}

	int64_t start_ns = max_ns(item->start_ns, zero_ns);
	struct launch *launch = &o->launch;
	launch->start_ns = start_ns - zero_ns;
	launch->duration_ns = item->end_ns - start_ns;
	launch->call_ns = max_ns(call_ns - zero_ns, 0);
	launch->kind = item->head.type == ITEM_KERNEL ? LAUNCH_KERNEL
		       : item->head.type == ITEM_COPY ? LAUNCH_COPY
						      : LAUNCH_FILL;
	launch->has_call = call;
	launch->is_carried = call_ns < zero_ns;
	launch->name = traced->name;
	launch->device = gpu_text(o, gpu);
	launch->track = call ? thread_text(o, call->thread) : NULL;
	launch->process = process;
	launch->registers = item->registers;
	launch->queue = item->queue;
	launch->bytes = item->bytes;
	memcpy(launch->grid, item->grid, sizeof(launch->grid));
	memcpy(launch->block, item->block, sizeof(launch->block));
	o->uncalled += !call;
	o->src->slot->set->backpressure.quiet_flushes = 0;
	log_put_launch(o->src->run->log, launch);
}

void launch_output_note(struct launch_output *o, enum note_kind kind, uint64_t count,
			const char *fmt, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(fmt);
	AUTO_FREE char *shown =
		xasprintf("%s%s", kind == NOTE_LOST_LAUNCHES ? "launches are missing: " : "", text);
	struct source_set *set = o->src->slot->set;

	/* Once the run is over, there is no use in a warning just above the summary that has it. */
	if (o->end_ns == INT64_MAX || !set->summary_follows)
		source_set_show_warning(set, shown);
	notes_add(&o->notes, &(struct note){ 0, kind, count, text });
}

void launch_output_flush(struct launch_output *o, int64_t now_ns)
{
	if (is_stalled(o))
		return;
	if (o->left_out)
		launch_output_note(o, NOTE_LOST_LAUNCHES, o->left_out,
				   "the log's reader was stalled; record to a file, or give a "
				   "larger --buffer");
	if (o->uncalled)
		launch_output_note(o, NOTE_WARNING, o->uncalled,
				   "a launch came without its call, so its start decides its phase "
				   "and ranges");
	o->left_out = o->uncalled = 0;
	for (size_t i = 0; i < o->notes.count; i++) {
		o->notes.items[i].time_ns = now_ns;
		log_put_note(o->src->run->log, &o->notes.items[i]);
	}
	notes_clear(&o->notes);
}

void launch_output_clear(struct launch_output *o)
{
	names_clear(&o->names);
	notes_clear(&o->notes);
	*o = (struct launch_output){ .src = o->src };
}
