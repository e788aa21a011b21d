#include "record/source/kernels/tracer.h"

#include "record/inject/cupti_abi.h"

/* How far the GPU's times may stray from the life of their process. */
#define CLOCK_SLACK_NS NS_PER_S
#define FEW_WAITING 64
#define OLDEST (TRACER_DELAY_S + 1)

struct tracer *tracer_new(struct launch_output *output, const struct message_head *first)
{
	struct tracer *t = xcalloc(1, sizeof(*t));

	t->id = first->track;
	t->join.output = output;
	t->join.process = first->process;
	t->program = xstrdup("a process");
	t->born_ns = t->shifted_ns = first->time_ns;
	for (size_t i = 0; i <= OLDEST; i++)
		t->settled_ns[i] = first->time_ns;
	return t;
}

bool tracer_is_tracing(const struct tracer *t)
{
	return t->state == TRACER_STARTING || t->state == TRACER_RUNNING;
}

int64_t tracer_watermark_ns(const struct tracer *t)
{
	int64_t settled_ns =
		min_ns(t->settled_ns[OLDEST], t->settled_ns[0] - TRACER_DELAY_S * NS_PER_S);

	return min_ns(tracer_is_tracing(t) ? settled_ns : INT64_MAX,
		      t->join.waiting.count ? t->join.earliest_waiting_ns : INT64_MAX);
}

static void note_loss(struct tracer *t, uint64_t count, const char *cause)
{
	if (count && t->join.output->has_begun)
		launch_output_note(t->join.output, NOTE_LOST_LAUNCHES, count, "%s", cause);
}

static void take_losses(struct tracer *t, const struct status_item *status)
{
	static const char *const causes[TRACER_LOSSES] = {
		[TRACER_DROPPED] = "CUPTI dropped records, as it does when memory is short",
		[TRACER_UNTIMED] = "CUPTI could not time them, as happens when the GPU's memory "
				   "is full",
		[TRACER_UNFINISHED] = "they had not ended when their process did; synchronize the "
				      "device before it exits",
	};

	for (int i = 0; i < TRACER_LOSSES; i++) {
		if (status->losses[i] > t->losses[i]) {
			note_loss(t, status->losses[i] - t->losses[i], causes[i]);
			t->losses[i] = status->losses[i];
		}
	}
}

static const char *cure_for_refusal(uint32_t code)
{
	switch (code) {
	case CUPTI_HAS_SUBSCRIBER:
		return "another profiler has it, such as nsys, ncu or compute-sanitizer; run "
		       "without that";
	case CUPTI_NO_PRIVILEGE:
		return "the driver lets only root profile; run as root, or load nvidia.ko with "
		       "NVreg_RestrictProfilingToAdminUsers=0";
	case CUPTI_UNINITIALIZED:
		return "it may be too new for the driver; name an older one in GPUREC_CUPTI, and "
		       "keep CUDA's stubs out of LD_LIBRARY_PATH";
	case CUPTI_BAD_DEVICE:
		return "it may be too old for the GPU; name a newer one in GPUREC_CUPTI";
	default:
		return "GPUREC_CUPTI can name another copy";
	}
}

static void note_failure(struct tracer *t, uint32_t code, const char *text)
{
	struct launch_output *output = t->join.output;

	if (t->state == TRACER_NO_CUPTI)
		launch_output_note(output, NOTE_LOST_LAUNCHES, 0,
				   "%s found no CUPTI that it can use (%s); install one, as with "
				   "pip install nvidia-cuda-cupti-cu12, or name it in GPUREC_CUPTI",
				   t->program, text);
	else if (t->state == TRACER_REFUSED)
		launch_output_note(output, NOTE_LOST_LAUNCHES, 0,
				   "CUPTI (%s) refused to trace %s: %s; %s", t->cupti ?: "",
				   t->program, text, cure_for_refusal(code));
	else if (t->state == TRACER_DISPLACED)
		launch_output_note(output, NOTE_LOST_LAUNCHES, 0,
				   "another profiler in %s, such as PyTorch's, took CUPTI over; "
				   "run without it, or give its trace to gpuimport",
				   t->program);
}

static void settle(struct tracer *t, int64_t settled_ns, int64_t now_ns)
{
	if (now_ns - t->shifted_ns >= NS_PER_S) {
		memmove(t->settled_ns + 1, t->settled_ns, OLDEST * sizeof(*t->settled_ns));
		t->shifted_ns = now_ns;
	}
	t->settled_ns[0] = max_ns(t->settled_ns[0], min_ns(settled_ns, now_ns));
}

static void take_status(struct tracer *t, const struct status_item *status, int64_t now_ns)
{
	take_losses(t, status);
	if (!tracer_is_tracing(t) || status->head.id > TRACER_DISPLACED)
		return;
	t->state = status->head.id;
	if (t->state == TRACER_STARTING && *status->text) {
		free(t->program);
		t->program = xstrdup(status->text);
	} else if (t->state == TRACER_RUNNING && *status->text && !t->cupti) {
		t->cupti = xstrdup(status->text);
	}
	note_failure(t, status->code, status->text);
	t->may_have_more = status->buffers_given != status->buffers_returned;
	t->join.has_all_devices |= status->has_told_devices;
	settle(t, status->settled_ns, now_ns);
	join_sweep(&t->join, tracer_is_tracing(t) ? t->settled_ns[OLDEST] : INT64_MAX);
}

/* A profiler that takes CUPTI over also changes its clock. Returns whether the launch is taken. */
static bool take_launch(struct tracer *t, const struct launch_item *item, int64_t now_ns)
{
	t->has_launches = true;
	return item->start_ns > max_ns(t->born_ns - CLOCK_SLACK_NS, 0) &&
	       item->end_ns >= item->start_ns && item->end_ns < now_ns + CLOCK_SLACK_NS &&
	       join_add_launch(&t->join, item);
}

/* The item at `at`, or NULL at the end. Any process can write to the channel, so it is checked. */
static const struct item_head *item_at(const char *at, const char *end)
{
	static const size_t least_sizes[] = {
		[ITEM_CALL] = sizeof(struct call_item),
		[ITEM_KERNEL] = sizeof(struct launch_item),
		[ITEM_COPY] = sizeof(struct launch_item),
		[ITEM_FILL] = sizeof(struct launch_item),
		[ITEM_NAME] = sizeof(struct name_item) + 1,
		[ITEM_DEVICE] = sizeof(struct device_item),
		[ITEM_STATUS] = sizeof(struct status_item) + 1,
	};
	const struct item_head *item = (const void *)at;

	if (at == end || item->type >= COUNT_OF(least_sizes) || item->size % 8 ||
	    item->size < least_sizes[item->type] || item->size > end - at)
		return NULL;

	bool has_text = item->type == ITEM_NAME || item->type == ITEM_STATUS;
	return has_text && at[item->size - 1] ? NULL : item;
}

void tracer_take(struct tracer *t, const struct message_head *head)
{
	const char *start = (const char *)(head + 1), *at;
	const char *end = start + head->word_count * sizeof(uint64_t);
	const struct item_head *item;
	uint64_t untrue = 0;

	/* A call's record follows its launches', which need not wait if the calls are taken first.
	 */
	for (at = start; (item = item_at(at, end)); at += item->size)
		if (item->type == ITEM_CALL)
			join_add_call(&t->join, (const void *)item);
	/* Launches from the end of the last message then stay in order, which spares a sort. */
	if (t->join.waiting.count <= FEW_WAITING)
		join_sweep(&t->join, 0);
	for (at = start; (item = item_at(at, end)); at += item->size) {
		if (item->type == ITEM_NAME)
			join_add_name(&t->join, item->id, (const char *)(item + 1));
		else if (item->type == ITEM_DEVICE)
			join_add_device(&t->join, (const void *)item);
		else if (item->type == ITEM_STATUS)
			take_status(t, (const void *)item, head->time_ns);
		else if (item->type != ITEM_CALL)
			untrue += !take_launch(t, (const void *)item, head->time_ns);
	}
	note_loss(t, untrue, "their records cannot be true, as with times outside their process's");
	if (at != end)
		launch_output_note(t->join.output, NOTE_LOST_LAUNCHES, 0,
				   "something else wrote to their channel");
}

void tracer_finish(struct tracer *t, bool was_cut_off)
{
	struct launch_output *output = t->join.output;

	join_sweep(&t->join, INT64_MAX);
	if (!tracer_is_tracing(t) || !output->has_begun || t->settled_ns[0] >= output->end_ns ||
	    (!t->has_launches && !t->may_have_more))
		return;
	launch_output_note(output, NOTE_LOST_LAUNCHES, 0,
			   was_cut_off
				   ? "%s ended without its last flush, as by a signal or _exit(), "
				     "so its last launches may be left out; let it end by exit()"
				   : "the recorder did not get the last flush of %s",
			   t->program);
}

void tracer_free(struct tracer *t)
{
	join_free(&t->join);
	free(t->program);
	free(t->cupti);
	free(t);
}
