/* proc.*: what the command, or the target of -p, uses with all its descendants. */
#include "record/source/core/source_api.h"
#include "record/source/proc_text.h"

#define MIN_PERIOD_NS (10 * NS_PER_MS)

struct proc {
	struct source source;
	int cpu, rss, threads;
	bool has_read;
	int64_t last_read_ns, update_ns;
};

static void proc_begin(struct source *src)
{
	((struct proc *)src)->has_read = false;
}

static void proc_read(struct source *src, int64_t now_ns)
{
	struct proc *p = (struct proc *)src;
	struct tree_usage usage = source_usage(src);
	/*
	 * Before its exec the process is not the command yet, and after its exit it has no memory.
	 */
	bool is_alive = usage.living && (p->has_read || !src->run->starts_at_exec);

	/* A command that we start is accounted for to its end. For another parent's child, the last
	 * moments are lost. */
	if (usage.processes || (src->setup->target == TARGET_COMMAND && p->has_read))
		source_put_value(src, p->cpu, now_ns, number_from_int(usage.cpu_ns));
	else
		source_put_missing(src, p->cpu, now_ns, MISSING_LOST);
	if (is_alive) {
		source_put_value(src, p->rss, now_ns, number_from_uint(usage.rss_kib));
		source_put_value(src, p->threads, now_ns, number_from_uint(usage.threads));
	}
	p->has_read = true;
	p->last_read_ns = now_ns;
}

/* Levels are not read at labels, since most readings would then catch short-lived processes such as
 * gpumark. */
static void proc_read_at_label(struct source *src, int64_t now_ns)
{
	struct proc *p = (struct proc *)src;

	if (p->cpu == STREAM_UNWANTED || now_ns - p->last_read_ns < p->update_ns)
		return;
	source_put_value(src, p->cpu, now_ns, number_from_int(source_usage(src).cpu_ns));
	p->last_read_ns = now_ns;
}

static void proc_close(struct source *src)
{
	free(src);
}

/* Another process's CPU time is brought up to date at the scheduler's tick. */
static int64_t scheduler_tick_ns(void)
{
	struct timespec tick = { 0 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return tick.tv_nsec;
}

source_open_fn proc_open;
int proc_open(struct setup *setup, struct error *err)
{
	static const struct source_ops ops = { .name = "proc",
					       .begin = proc_begin,
					       .read = proc_read,
					       .read_at_label = proc_read_at_label,
					       .close = proc_close };
	struct stream cpu = { .name = "proc.cpu",
			      .unit = "s",
			      .kind = KIND_COUNTER,
			      .flags = STREAM_OF_PROCESS,
			      .scale = number_decimal(1, -9),
			      .update_ns = scheduler_tick_ns() };
	struct stream rss = {
		.name = "proc.rss", .unit = "MiB", .flags = STREAM_OF_PROCESS, .scale = MIB_PER_KIB
	};
	struct stream threads = { .name = "proc.threads", .flags = STREAM_OF_PROCESS };

	(void)err;
	if (setup->target == TARGET_NONE) {
		setup_unavailable(setup, "proc.*",
				  "there is no process to follow; give a command or -p PID");
		return 0;
	}

	struct proc *p = xcalloc(1, sizeof(*p));
	setup_add_source(setup, &p->source, &ops);
	p->source.period_ns = max_ns(setup->interval_ns, MIN_PERIOD_NS);
	p->source.has_budget = true;
	p->update_ns = cpu.update_ns;
	p->cpu = source_add_stream(&p->source, &cpu, OFFER_DEFAULT);
	p->rss = source_add_stream(&p->source, &rss, OFFER_DEFAULT);
	p->threads = source_add_stream(&p->source, &threads, OFFER_DEFAULT);
	return 0;
}
