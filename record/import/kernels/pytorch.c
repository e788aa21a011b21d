/* The JSON traces of PyTorch's profiler, Kineto, for CUDA and ROCm. */
#include "record/import/json.h"
#include "record/import/kernels/chrome_json.h"

/* A time past this, in 2001, is since the epoch. */
#define EPOCH_TIME_NS INT64_C(1000000000000000000)

enum role { ROLE_KERNEL, ROLE_COPY, ROLE_FILL, ROLE_CALL, ROLE_OP, ROLE_RANGE, ROLE_IGNORED };

/* Those with capitals are from 2021. The most frequent come first. */
static const struct {
	const char *category;
	enum role role;
} roles[] = {
	{ "cpu_op", ROLE_OP },	       { "python_function", ROLE_IGNORED },
	{ "cuda_runtime", ROLE_CALL }, { "kernel", ROLE_KERNEL },
	{ "cuda_driver", ROLE_CALL },  { "gpu_memcpy", ROLE_COPY },
	{ "gpu_memset", ROLE_FILL },   { "user_annotation", ROLE_RANGE },
	{ "Operator", ROLE_OP },       { "Runtime", ROLE_CALL },
	{ "Kernel", ROLE_KERNEL },     { "Memcpy", ROLE_COPY },
	{ "Memset", ROLE_FILL },       { "Trace", ROLE_IGNORED },
};

struct pytorch {
	struct trace trace;
	bool has_own_events, has_other_events, has_epoch_times;
};

static uint32_t id_of(const struct chrome_event *e, enum chrome_number which)
{
	return e->has >> which & 1 ? trace_id(e->numbers[which]) : 0;
}

static uint64_t number_or(const struct chrome_event *e, enum chrome_number first,
			  enum chrome_number second)
{
	return e->numbers[e->has >> first & 1 ? first : second];
}

static void take_launch(struct trace *t, const struct chrome_event *e, enum launch_kind kind)
{
	struct trace_site site = {
		.device = (uint32_t)number_or(e, CHROME_DEVICE, CHROME_PID),
		.queue = number_or(e, CHROME_STREAM, CHROME_TID),
		.registers = (uint32_t)e->numbers[CHROME_REGISTERS],
		.bytes = e->numbers[CHROME_BYTES],
	};
	struct trace_launch launch = {
		.start_ns = e->start_ns < 0 ? TRACE_NO_TIME : e->start_ns,
		.duration_ns = e->duration_ns,
		.call_ns = TRACE_NO_TIME,
		.call_id = id_of(e, CHROME_CORRELATION),
		.op_id = id_of(e, CHROME_EXTERNAL_ID),
	};

	/* In 2022 and 2023, this id only repeats the call's, and would name the wrong operator. */
	if (launch.op_id == launch.call_id)
		launch.op_id = 0;
	for (int i = 0; i < 3; i++) {
		site.grid[i] = (uint32_t)e->numbers[CHROME_GRID + i];
		site.block[i] = (uint32_t)e->numbers[CHROME_BLOCK + i];
	}
	trace_name_site(t, &site, kind, e->name);
	trace_add_launch(t, &site, launch);
}

/* Before PyTorch 1.12, annotations were in the operators' category, so their names must tell. */
static bool is_annotation(const struct chrome_event *e)
{
	static const char *const starts[] = { "ProfilerStep#", "Optimizer.", "enumerate(" };

	if (!strcmp(e->category, "Operator"))
		return !is_operator_name(e->name);
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (*e->name == *starts[i] && !strncmp(e->name, starts[i], strlen(starts[i])))
			return true;
	return false;
}

static void take_host_event(struct trace *t, const struct chrome_event *e, enum role role)
{
	struct trace_span span = {
		.start_ns = e->start_ns,
		.end_ns = trace_end_ns(e->start_ns, e->duration_ns),
		.thread = { (uint32_t)e->numbers[CHROME_PID], (uint32_t)e->numbers[CHROME_TID] },
		.id = id_of(e, role == ROLE_CALL ? CHROME_CORRELATION : CHROME_EXTERNAL_ID),
	};

	if (role == ROLE_CALL)
		trace_add_call(t, &span);
	else if (role == ROLE_RANGE || is_annotation(e))
		trace_add_range(t, span, e->name);
	else
		trace_add_op(t, span, e->name);
}

static void take_event(void *pytorch, const struct chrome_event *e)
{
	static const enum launch_kind kinds[] = {
		[ROLE_KERNEL] = LAUNCH_KERNEL, [ROLE_COPY] = LAUNCH_COPY, [ROLE_FILL] = LAUNCH_FILL
	};
	struct pytorch *p = pytorch;
	size_t i = 0;

	while (i < COUNT_OF(roles) && strcmp(e->category, roles[i].category) != 0)
		i++;
	if (i == COUNT_OF(roles)) {
		p->has_other_events = true;
		return;
	}
	p->has_own_events = true;
	p->has_epoch_times |= e->start_ns > EPOCH_TIME_NS;
	if (roles[i].role < COUNT_OF(kinds))
		take_launch(&p->trace, e, kinds[roles[i].role]);
	else if (roles[i].role != ROLE_IGNORED)
		take_host_event(&p->trace, e, roles[i].role);
}

static int end_trace(void *pytorch, struct error *err)
{
	struct pytorch *p = pytorch;

	if (p->has_other_events && !p->has_own_events)
		return import_fail(
			p->trace.im, 0, err,
			"it is a Chrome trace, but not from torch.profiler: no event has "
			"a category such as kernel or cpu_op");
	if (p->has_epoch_times) {
		p->trace.has_wall = true;
		p->trace.wall_offset_ns = 0;
	}
	p->has_own_events = p->has_other_events = p->has_epoch_times = false;
	return trace_finish(&p->trace, 0, err);
}

static int read_pytorch(struct import *im, struct error *err)
{
	struct pytorch p = { .trace = { .im = im, .hint = "was ProfilerActivity.CUDA profiled?" } };
	int rc = chrome_json_read(&(struct chrome_reader){ &p.trace, take_event, end_trace, &p },
				  err);

	/* Frees what a failure left. */
	trace_finish(&p.trace, -1, err);
	return rc;
}

static bool detect(const struct head *head)
{
	return head_has_json_key(head, "traceEvents") ||
	       (head_has_json_key(head, "ph") && head_has_json_key(head, "cat") &&
		head_has_json_key(head, "dur")) ||
	       (head_has_json_key(head, "schemaVersion") &&
		head_has_json_key(head, "deviceProperties"));
}

const struct import_format pytorch_format = {
	.name = "pytorch",
	.about = "PyTorch's profiler trace",
	.holds_launches = true,
	.detect = detect,
	.read = read_pytorch,
};
