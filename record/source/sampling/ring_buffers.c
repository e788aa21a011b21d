#include "record/source/sampling/ring_buffers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "record/source/proc_text.h"

/* What kernel.perf_event_mlock_kb allows an ordinary user for each CPU. */
#define USUAL_RING_SIZE (512u << 10)
#define LARGEST_RING_SIZE (4u << 20)
#define FORMAT_LOST (1u << 4) /* PERF_FORMAT_LOST, which older headers lack */

struct ring {
	int fd;
	struct perf_event_mmap_page *page;
	const uint8_t *data;
	uint64_t size, tail;
};

/* A record that waits in a ring. */
struct ring_entry {
	int64_t time_ns;
	uint64_t position;
	size_t ring;
};

struct rings {
	struct perf_event_attr how;
	size_t page_size, ring_size;
	int epoll_fd;
	int64_t clock_offset_ns;
	ARRAY(int) fds;
	ARRAY(struct ring) rings;
	ARRAY(struct ring_entry) entries;
	uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* The kernel's stamps ignore a time namespace, as of a restored container. */
static int64_t read_clock_offset_ns(void)
{
	char text[256], *rest;

	text_read_at(AT_FDCWD, "/proc/self/timens_offsets", text, sizeof(text));

	const char *line = strstr(text, "monotonic");
	int64_t seconds = line ? strtoll(line + strlen("monotonic"), &rest, 10) : 0;

	return line ? seconds * NS_PER_S + strtoll(rest, NULL, 10) : 0;
}

/* A quarter of a second of samples with deep stacks, within bounds. */
static size_t choose_ring_size(int64_t hz, bool call_graphs)
{
	size_t size = USUAL_RING_SIZE;

	while (size < LARGEST_RING_SIZE && (int64_t)size < hz * (call_graphs ? 512 : 40) / 4)
		size *= 2;
	return size;
}

static struct perf_event_attr describe(const struct perf_target *target, int64_t hz,
				       bool call_graphs)
{
	return (struct perf_event_attr){
		.freq = 1,
		.sample_freq = (uint64_t)hz,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_PERIOD | (call_graphs ? PERF_SAMPLE_CALLCHAIN : 0),
		.read_format = FORMAT_LOST,
		.disabled = 1,
		.inherit = target->inherit,
		.enable_on_exec = target->enable_on_exec,
		.mmap = 1,
		.mmap2 = 1,
		.build_id = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = USUAL_RING_SIZE / 4,
	};
}

/* Retries without the features that an older kernel lacks, the newest first. */
static int open_event(struct rings *r, struct perf_event *event,
		      const struct perf_encoding *encoding, struct perf_place place,
		      struct error *err)
{
	for (;;) {
		int fd = perf_event_open_one(event, encoding, &r->how, place, -1, err);

		if (fd >= 0 || errno != EINVAL || !r->how.build_id)
			return fd;
		if (r->how.read_format)
			r->how.read_format = 0;
		else
			r->how.build_id = 0;
	}
}

static int add_ring(struct rings *r, int fd, struct error *err)
{
	void *memory;

	/* The locked memory that a user may have is shared with any other recorder. */
	while ((memory = mmap(NULL, r->page_size + r->ring_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			      fd, 0)) == MAP_FAILED) {
		if ((errno != EPERM && errno != ENOMEM) ||
		    r->ring_size / 2 <= r->how.wakeup_watermark)
			return error_errno(err,
					   "no locked memory for samples (raise `ulimit -l` or "
					   "kernel.perf_event_mlock_kb)");
		r->ring_size /= 2;
	}
	*ARRAY_ADD(r->rings) =
		(struct ring){ fd, memory, (uint8_t *)memory + r->page_size, r->ring_size, 0 };
	/* Edge-triggered, since an event whose thread has ended stays readable for ever. */
	if (epoll_ctl(r->epoll_fd, EPOLL_CTL_ADD, fd,
		      &(struct epoll_event){ .events = EPOLLIN | EPOLLET }) < 0)
		return error_errno(err, "epoll");
	return 0;
}

static int open_on_cpu(struct rings *r, struct perf_event *event,
		       const struct perf_encoding *encoding, const struct perf_target *target,
		       int cpu, struct error *err)
{
	int ring_fd = -1;

	for (size_t i = 0; i < target->thread_count || i == 0; i++) {
		struct perf_place place = { target->thread_count ? target->threads[i] : -1, cpu };
		struct error refusal;
		int fd = open_event(r, event, encoding, place, &refusal);

		if (fd < 0 && errno == ESRCH)
			continue;
		if (fd < 0) {
			*err = refusal;
			return -1;
		}
		*ARRAY_ADD(r->fds) = fd;
		if (ring_fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) < 0)
			return error_errno(err, "%s: cannot share a ring of samples", event->typed);
		if (ring_fd < 0 && add_ring(r, ring_fd = fd, err) < 0)
			return -1;
	}
	return 0;
}

static int open_everywhere(struct rings *r, struct perf_event *event,
			   const struct perf_target *target, struct error *err)
{
	struct perf_cpus online;

	perf_cpus_online(&online);
	for (size_t i = 0; i < event->encoding_count; i++) {
		const struct perf_encoding *encoding = &event->encodings[i];

		for (int cpu = 0; cpu < PERF_MAX_CPUS; cpu++)
			if (perf_cpus_has(&online, cpu) &&
			    (encoding->pmu.scope == PERF_SCOPE_ANY ||
			     perf_cpus_has(&encoding->pmu.cpus, cpu)) &&
			    open_on_cpu(r, event, encoding, target, cpu, err) < 0)
				return -1;
	}
	return r->fds.count ? 0 : error_set(err, STATUS_FAILED, "the process to sample is gone");
}

static struct rings *open_sized(struct perf_event *event, const struct perf_target *target,
				const struct perf_event_attr *how, size_t ring_size,
				struct error *err)
{
	struct rings *r = xcalloc(1, sizeof(*r));

	r->how = *how;
	r->page_size = (size_t)sysconf(_SC_PAGESIZE);
	r->ring_size = ring_size;
	r->clock_offset_ns = read_clock_offset_ns();
	r->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (r->epoll_fd < 0)
		error_errno(err, "epoll");
	else if (open_everywhere(r, event, target, err) == 0)
		return r;
	rings_close(r);
	return NULL;
}

struct rings *rings_open(struct perf_event *event, const struct perf_target *target, int64_t hz,
			 bool call_graphs, struct error *err)
{
	struct perf_event_attr how = describe(target, hz, call_graphs);
	size_t size = choose_ring_size(hz, call_graphs);
	struct error too_large;
	struct rings *r = NULL;

	/* Large rings for the first CPUs may leave no locked memory for the last. */
	if (size > USUAL_RING_SIZE)
		r = open_sized(event, target, &how, size, &too_large);
	return r ? r : open_sized(event, target, &how, USUAL_RING_SIZE, err);
}

void rings_close(struct rings *r)
{
	if (!r)
		return;
	for (size_t i = 0; i < r->rings.count; i++)
		munmap(r->rings.items[i].page, r->page_size + r->rings.items[i].size);
	for (size_t i = 0; i < r->fds.count; i++)
		close(r->fds.items[i]);
	if (r->epoll_fd >= 0)
		close(r->epoll_fd);
	free(r->fds.items);
	free(r->rings.items);
	free(r->entries.items);
	free(r);
}

int rings_fd(const struct rings *r)
{
	return r->epoll_fd;
}

void rings_enable(struct rings *r)
{
	for (size_t i = 0; i < r->fds.count; i++)
		ioctl(r->fds.items[i], PERF_EVENT_IOC_ENABLE, 0);
}

void rings_disable(struct rings *r)
{
	for (size_t i = 0; i < r->fds.count; i++)
		ioctl(r->fds.items[i], PERF_EVENT_IOC_DISABLE, 0);
}

/* Records are whole words, so a word never straddles the ring's end. */
static const void *word_at(const struct ring *ring, uint64_t position)
{
	return ring->data + (position & (ring->size - 1));
}

static void list_entries(struct rings *r, size_t index, int64_t before_ns)
{
	struct ring *ring = &r->rings.items[index];
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);

	while (ring->tail < head) {
		const struct perf_event_header *header = word_at(ring, ring->tail);
		/* Other records end with their time. */
		size_t offset = header->type == PERF_RECORD_SAMPLE
					? sizeof(*header) + offsetof(struct ring_sample, time)
					: header->size - sizeof(uint64_t);
		int64_t time_ns =
			*(const int64_t *)word_at(ring, ring->tail + offset) + r->clock_offset_ns;

		if (time_ns >= before_ns || !header->size)
			break;
		*ARRAY_ADD(r->entries) = (struct ring_entry){ time_ns, ring->tail, index };
		ring->tail += header->size;
	}
}

static int by_time(const void *left, const void *right)
{
	const struct ring_entry *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->position, b->position);
}

static const struct perf_event_header *whole_record(struct rings *r, const struct ring_entry *e)
{
	const struct ring *ring = &r->rings.items[e->ring];
	const struct perf_event_header *header = word_at(ring, e->position);
	size_t before_end = ring->size - (e->position & (ring->size - 1));

	if (header->size <= before_end)
		return header;
	memcpy(r->record, header, before_end);
	memcpy((uint8_t *)r->record + before_end, ring->data, header->size - before_end);
	return (const void *)r->record;
}

void rings_drain(struct rings *r, int64_t before_ns, ring_record_fn *take, void *context)
{
	struct epoll_event edges[64];

	while (epoll_wait(r->epoll_fd, edges, COUNT_OF(edges), 0) == COUNT_OF(edges))
		continue;
	r->entries.count = 0;
	for (size_t i = 0; i < r->rings.count; i++)
		list_entries(r, i, before_ns);
	if (!r->entries.count)
		return;
	qsort(r->entries.items, r->entries.count, sizeof(struct ring_entry), by_time);
	for (size_t i = 0; i < r->entries.count; i++) {
		const struct ring_entry *e = &r->entries.items[i];

		take(context, whole_record(r, e), e->ring, e->time_ns);
	}
	for (size_t i = 0; i < r->rings.count; i++)
		__atomic_store_n(&r->rings.items[i].page->data_tail, r->rings.items[i].tail,
				 __ATOMIC_RELEASE);
}

struct ring_losses rings_losses(const struct rings *r)
{
	struct ring_losses losses = { 0 };

	for (size_t i = 0; i < r->fds.count; i++) {
		uint64_t count_and_lost[2] = { 0 };

		/* A pinned event that was put aside reads as an empty file. */
		losses.lost_counter |=
			!read(r->fds.items[i], count_and_lost, sizeof(count_and_lost));
		losses.records += count_and_lost[1];
	}
	return losses;
}
