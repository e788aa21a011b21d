/* -F and -g: where the CPU was, as addresses, with the mappings that give them their meaning. */
#include <inttypes.h>

#include "record/source/core/source_api.h"
#include "record/source/sampling/address_maps.h"
#include "record/source/sampling/live_names.h"
#include "record/source/sampling/ring_buffers.h"
#include "record/source/threads.h"

/* How long after its stamp a record may still be on its way into a ring, or a label to us. */
#define LAG_NS (10 * NS_PER_MS)
/* The kernel throttles until its next tick, but may only say so when the thread next runs. */
#define LONGEST_THROTTLE_NS (10 * NS_PER_MS)
#define MANY_EXITS 32
#define MISC_BUILD_ID (1u << 14) /* PERF_RECORD_MISC_MMAP_BUILD_ID */

/* The bodies of the kernel's records. */

struct task_record {
	uint32_t pid, parent_pid, tid, parent_tid;
};

struct mmap_record {
	uint32_t pid, tid;
	uint64_t start, size, file_offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		} file;
		struct {
			uint8_t size, padding[3], bytes[20];
		} build_id;
	};
	uint32_t protection, flags;
	char path[];
};

struct sample_losses {
	uint64_t overflowed;
	int64_t throttled_ns;
};

struct sampler {
	struct source source;
	struct perf_events events; /* one */
	struct identity_cache identities;
	struct live_names names;
	ARRAY(struct sampled_frame) frames;

	struct rings *rings;
	struct spaces *spaces;
	ARRAY(int64_t) throttled_since_ns; /* by ring; 0 if it is not */
	struct sample_losses losses, noted;
	uint64_t sample_count, exit_count;
};

/* Its mapping is 0 if the process has no code there. */
static struct sampled_frame frame_at(struct sampler *s, uint32_t pid, uint64_t address,
				     bool in_kernel)
{
	bool is_generated = false;
	uint32_t mapping = in_kernel ? spaces_kernel(s->spaces)
				     : spaces_find(s->spaces, pid, address, &is_generated);

	return (struct sampled_frame){ address, mapping,
				       in_kernel      ? CODE_OF_KERNEL
				       : is_generated ? CODE_GENERATED
						      : CODE_IN_FILE };
}

static void add_callers(struct sampler *s, const struct ring_sample *body, bool in_kernel)
{
	const uint64_t *chain = (const uint64_t *)(body + 1);
	bool is_first = true;

	for (uint64_t i = 1; i <= chain[0] && s->frames.count < LOG_MAX_STACK; i++) {
		if (chain[i] >= (uint64_t)PERF_CONTEXT_MAX) {
			in_kernel = chain[i] == (uint64_t)PERF_CONTEXT_KERNEL;
			continue;
		}
		/* The chain starts with the sampled address again. */
		if (is_first) {
			is_first = false;
			if (chain[i] == body->ip)
				continue;
		}

		struct sampled_frame frame = frame_at(s, body->pid, chain[i], in_kernel);

		/* Code without frame pointers has led the kernel's walk astray. */
		if (!frame.mapping)
			break;
		*ARRAY_ADD(s->frames) = frame;
	}
}

static void take_sample(struct sampler *s, const struct perf_event_header *record, int64_t time_ns)
{
	const struct ring_sample *body = (const void *)(record + 1);
	unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = mode != PERF_RECORD_MISC_USER;

	s->sample_count++;
	s->frames.count = 0;
	*ARRAY_ADD(s->frames) = frame_at(s, body->pid, body->ip, in_kernel);
	if (s->source.setup->call_graphs)
		add_callers(s, body, in_kernel);
	live_names_put(&s->names,
		       &(struct raw_sample){ .time_ns = time_ns,
					     .period = body->period,
					     .event = s->events.items->name,
					     .phase = source_phase_at(&s->source, time_ns),
					     .pid = body->pid,
					     .tid = body->tid,
					     .frames = s->frames.items,
					     .frame_count = s->frames.count });
}

static void take_mapping(struct sampler *s, const struct perf_event_header *record, int64_t time_ns)
{
	const struct mmap_record *body = (const void *)(record + 1);
	bool has_id = (record->misc & MISC_BUILD_ID) && body->build_id.size &&
		      body->build_id.size <= sizeof(body->build_id.bytes);
	AUTO_FREE char *id =
		has_id ? identity_hex(body->build_id.bytes, body->build_id.size) : NULL;

	spaces_map(
		s->spaces, body->pid,
		&(struct code_mapping){ .start = body->start,
					.size = body->size,
					.file_offset = body->file_offset,
					.path = body->path,
					.build_id = id,
					.inode = body->file.inode,
					.mapped_wall_ns = s->source.run->zero_wall_ns + time_ns });
}

static void take_throttle(struct sampler *s, bool begins, size_t ring, int64_t monotonic_ns)
{
	ARRAY_RESERVE(s->throttled_since_ns, ring + 1);

	int64_t *since_ns = &s->throttled_since_ns.items[ring];

	if (*since_ns)
		s->losses.throttled_ns += min_ns(monotonic_ns - *since_ns, LONGEST_THROTTLE_NS);
	*since_ns = begins ? monotonic_ns : 0;
}

static void take_record(void *sampler, const struct perf_event_header *record, size_t ring,
			int64_t monotonic_ns)
{
	struct sampler *s = sampler;
	int64_t time_ns = monotonic_ns - s->source.run->zero_ns;
	const struct task_record *task = (const void *)(record + 1);
	const uint64_t *words = (const void *)(record + 1);

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		if (time_ns >= 0)
			take_sample(s, record, time_ns);
		break;
	case PERF_RECORD_MMAP2:
		take_mapping(s, record, time_ns);
		break;
	case PERF_RECORD_COMM:
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
			spaces_exec(s->spaces, task->pid);
			live_names_forget(&s->names, task->pid);
		}
		break;
	case PERF_RECORD_FORK:
		spaces_fork(s->spaces, task->parent_pid, task->pid);
		break;
	case PERF_RECORD_EXIT:
		s->exit_count++;
		if (task->pid == task->tid) {
			spaces_exit(s->spaces, task->pid);
			live_names_forget(&s->names, task->pid);
		}
		break;
	case PERF_RECORD_LOST:
		s->losses.overflowed += words[1];
		spaces_doubt(s->spaces);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		take_throttle(s, record->type == PERF_RECORD_THROTTLE, ring, monotonic_ns);
		break;
	default:
		break;
	}
}

static void note_loss(struct sampler *s, int64_t time_ns, uint64_t count, const char *cause)
{
	if (count)
		log_put_note(s->source.run->log,
			     &(struct note){ time_ns, NOTE_LOST_SAMPLES, count, cause });
}

static uint64_t samples_in(const struct sampler *s, int64_t ns)
{
	return (uint64_t)(seconds_from_ns(ns) * (double)s->source.setup->sample_hz);
}

static void note_losses(struct sampler *s, int64_t time_ns)
{
	note_loss(s, time_ns, s->losses.overflowed - s->noted.overflowed,
		  "the kernel's buffer was full");
	note_loss(s, time_ns,
		  samples_in(s, s->losses.throttled_ns) - samples_in(s, s->noted.throttled_ns),
		  "the kernel throttled sampling; the count is an estimate");
	s->noted = s->losses;
}

static int64_t drain(struct source *src, int64_t now_ns)
{
	struct sampler *s = (struct sampler *)src;

	rings_drain(s->rings, src->run->zero_ns + now_ns - LAG_NS, take_record, s);
	note_losses(s, now_ns);
	return min_ns(now_ns - LAG_NS, live_names_end_batch(&s->names));
}

static int attach(struct source *src, struct error *err)
{
	struct sampler *s = (struct sampler *)src;
	const struct setup *setup = src->setup;
	struct pid_list threads = { 0 };

	if (!setup->whole_machine)
		threads = threads_of_target(src);
	s->rings = rings_open(s->events.items,
			      &(struct perf_target){ .threads = threads.pids.items,
						     .thread_count = threads.pids.count,
						     .inherit = !setup->whole_machine,
						     .enable_on_exec = !setup->whole_machine &&
								       src->run->starts_at_exec },
			      setup->sample_hz, setup->call_graphs, err);
	free(threads.pids.items);
	if (!s->rings)
		return error_set(err, STATUS_FAILED, "-F: %s", err->text);
	src->wake_fd = rings_fd(s->rings);
	return 0;
}

static void begin(struct source *src)
{
	struct sampler *s = (struct sampler *)src;
	struct pid_list processes = { 0 };

	s->spaces = spaces_new(src->run->log, &s->identities);
	s->losses = s->noted = (struct sample_losses){ 0 };
	s->sample_count = s->exit_count = 0;
	log_set_info(src->run->log, "sample.event", "%s", s->events.items->name);
	log_set_info(src->run->log, "sample.hz", "%" PRId64, src->setup->sample_hz);
	if (src->run->starts_at_exec && !src->setup->whole_machine)
		return;
	rings_enable(s->rings);
	/* Read the mappings now, since the processes may be gone by the time that their samples are
	 * read. */
	if (src->run->pid && !src->run->starts_at_exec)
		source_pids(src, &processes);
	for (size_t i = 0; i < processes.pids.count; i++)
		spaces_catch_up(s->spaces, (uint32_t)processes.pids.items[i]);
	free(processes.pids.items);
}

/* A clock starts a new period for each thread, so about half a sample of each goes unseen. */
static bool misses_brief_threads(const struct sampler *s)
{
	return !s->source.setup->whole_machine && perf_event_is_software(s->events.items) &&
	       s->exit_count >= MANY_EXITS && s->exit_count / 2 > s->sample_count / 4;
}

static void end(struct source *src, int64_t end_ns)
{
	struct sampler *s = (struct sampler *)src;
	struct ring_losses kernel = rings_losses(s->rings);

	rings_disable(s->rings);
	rings_drain(s->rings, src->run->zero_ns + end_ns, take_record, s);
	live_names_end_run(&s->names);
	/* A ring tells of a loss only with the next record that fits. */
	if (kernel.records > s->losses.overflowed)
		s->losses.overflowed = kernel.records;
	note_losses(s, end_ns);
	if (s->losses.overflowed)
		source_warn(src, "samples were lost, as the kernel's buffer was full; lower -F");
	if (samples_in(s, s->losses.throttled_ns))
		source_warn(src, "samples were lost, as the kernel throttled sampling; lower -F");
	if (misses_brief_threads(s))
		source_warn(src, "many threads or processes ran too briefly to get their share of "
				 "samples; raise -F");
	if (kernel.lost_counter)
		source_warn(src, "samples were lost, as other events took the hardware counter");
}

static void detach(struct source *src)
{
	struct sampler *s = (struct sampler *)src;

	rings_close(s->rings);
	spaces_free(s->spaces);
	free(s->throttled_since_ns.items);
	memset(&s->throttled_since_ns, 0, sizeof(s->throttled_since_ns));
	s->rings = NULL;
	s->spaces = NULL;
	src->wake_fd = -1;
}

static void close_sampler(struct source *src)
{
	struct sampler *s = (struct sampler *)src;

	perf_events_clear(&s->events);
	identity_cache_clear(&s->identities);
	live_names_free(&s->names);
	free(s->frames.items);
	free(s);
}

static const struct source_ops ops = {
	.name = "sampling",
	.attach = attach,
	.begin = begin,
	.drain = drain,
	.end = end,
	.detach = detach,
	.close = close_sampler,
};

static int check_rate(int64_t hz, struct error *err)
{
	char text[32];
	uint64_t most;

	if (perf_read_text(PERF_REAL_ROOT, text, sizeof(text),
			   "proc/sys/kernel/perf_event_max_sample_rate") &&
	    perf_parse_number(text, &most) && (uint64_t)hz > most)
		return error_set(err, STATUS_FAILED,
				 "-F: %" PRId64
				 " is above kernel.perf_event_max_sample_rate, which is %s",
				 hz, text);
	return 0;
}

/* Tries the event on ourselves, so that every run has the same one. */
static int choose_event(struct sampler *s, const char *name, unsigned modifiers, struct error *err)
{
	const struct setup *setup = s->source.setup;
	const pid_t self = 0;
	struct perf_target target = { &self, .thread_count = !setup->whole_machine };

	perf_events_clear(&s->events);
	if (perf_events_parse(&s->events, PERF_REAL_ROOT, name, err) < 0)
		return -1;
	s->events.items->modifiers |= modifiers;

	struct rings *trial =
		rings_open(s->events.items, &target, setup->sample_hz, setup->call_graphs, err);
	int rc = trial ? 0 : -1;

	rings_close(trial);
	return rc;
}

source_open_fn sampling_open;
int sampling_open(struct setup *setup, struct error *err)
{
	if (!setup->sample_hz)
		return 0;
	if (check_rate(setup->sample_hz, err) < 0)
		return -1;

	struct sampler *s = xcalloc(1, sizeof(*s));
	struct error no_cycles;

	setup_add_source(setup, &s->source, &ops);
	/* Pinned: taking turns with the events of -e would shrink the weights unseen. */
	if (choose_event(s, "cycles", PERF_MOD_PINNED, &no_cycles) < 0 &&
	    choose_event(s, "cpu-clock", PERF_MOD_NOT_IDLE, err) < 0)
		return error_set(err, STATUS_FAILED, "-F: %s", err->text);
	s->names.source = &s->source;
	/* Reading them takes tens of milliseconds, which must not fall inside a run. */
	if (!strstr(s->events.items->name, ":u"))
		kernel_symbols_read(&s->names.kernel, "/proc/kallsyms");
	return 0;
}
