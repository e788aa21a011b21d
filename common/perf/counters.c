#include "common/perf/counters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct group_member {
	int fd;
	size_t event;
	/* On a hybrid CPU a thread's events are enabled on all core types at once, so only the
	 * first adds its time enabled. */
	bool adds_enabled;
	bool starts_on_exec;
};

struct perf_counters {
	size_t event_count;
	struct perf_group *groups;
	size_t group_count;
	struct group_member *members; /* group by group */
	size_t member_count, capacity;
	uint64_t *words;
};

/* Events that are opened as one group in each place, and on each core type. */
struct read_batch {
	struct perf_events *events;
	const struct perf_target *target;
	size_t indexes[PERF_MAX_EVENTS], size;
	bool opened_here[PERF_MAX_EVENTS], opened[PERF_MAX_EVENTS];
};

static struct perf_event *batch_event(const struct read_batch *b, size_t i)
{
	return &b->events->items[b->indexes[i]];
}

/* Makes room for one more member, and so for one more group. */
static int reserve(struct perf_counters *c, struct error *err)
{
	if (c->member_count < c->capacity)
		return 0;

	size_t capacity = 2 * c->capacity + 16;
	struct group_member *members = realloc(c->members, capacity * sizeof(*members));
	if (!members)
		return error_errno(err, "perf events");
	c->members = members;

	struct perf_group *groups = realloc(c->groups, capacity * sizeof(*groups));
	if (!groups)
		return error_errno(err, "perf events");
	c->groups = groups;
	c->capacity = capacity;
	return 0;
}

/* The event's part on a core type; with no core type, its only part. NULL if it has none there. */
static const struct perf_encoding *encoding_on(const struct perf_event *event,
					       const struct perf_pmu *core)
{
	for (size_t i = 0; i < event->encoding_count; i++) {
		const struct perf_pmu *pmu = &event->encodings[i].pmu;

		if (!core || pmu->scope != PERF_SCOPE_CORES || pmu->type == core->type)
			return &event->encodings[i];
	}
	return NULL;
}

static int open_group(struct perf_counters *c, struct read_batch *b, struct perf_place place,
		      const struct perf_pmu *core, struct error *err)
{
	struct perf_event_attr how = {
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.inherit = b->target->inherit && place.pid >= 0,
	};
	int leader = -1;

	for (size_t i = 0; i < b->size; i++) {
		struct perf_event *event = batch_event(b, i);
		const struct perf_encoding *encoding = encoding_on(event, core);

		if (!encoding)
			continue;
		if (reserve(c, err) < 0)
			return -1;
		how.disabled = leader < 0;
		how.enable_on_exec = leader < 0 && b->target->enable_on_exec && place.pid >= 0;

		int fd = perf_event_open_one(event, encoding, &how, place, leader, err);
		if (fd < 0 && errno == ESRCH)
			return 0;
		if (fd < 0 && errno == ENOENT && event->encoding_count > 1) {
			event->on_some_cores = true;
			continue;
		}
		if (fd < 0)
			return -1;
		if (leader < 0)
			c->groups[c->group_count++] = (struct perf_group){ .fd = leader = fd };
		c->groups[c->group_count - 1].size++;
		c->members[c->member_count++] =
			(struct group_member){ fd, b->indexes[i], !b->opened_here[i],
					       how.enable_on_exec };
		b->opened_here[i] = b->opened[i] = true;
	}
	return 0;
}

/* The distinct PMUs of that scope among the batch's events. */
static size_t find_pmus(const struct read_batch *b, enum perf_pmu_scope scope,
			const struct perf_pmu *found[PERF_MAX_CORE_TYPES])
{
	size_t count = 0;

	for (size_t i = 0; i < b->size; i++) {
		for (size_t part = 0; part < batch_event(b, i)->encoding_count; part++) {
			const struct perf_pmu *pmu = &batch_event(b, i)->encodings[part].pmu;
			size_t at = 0;

			while (at < count && found[at]->type != pmu->type)
				at++;
			if (pmu->scope == scope && at == count && count < PERF_MAX_CORE_TYPES)
				found[count++] = pmu;
		}
	}
	return count;
}

static int open_place(struct perf_counters *c, struct read_batch *b, struct perf_place place,
		      struct error *err)
{
	const struct perf_pmu *cores[PERF_MAX_CORE_TYPES];
	size_t core_count = find_pmus(b, PERF_SCOPE_CORES, cores);

	memset(b->opened_here, 0, sizeof(b->opened_here));
	if (!core_count)
		return open_group(c, b, place, NULL, err);
	for (size_t i = 0; i < core_count; i++)
		if ((place.cpu < 0 || perf_cpus_has(&cores[i]->cpus, place.cpu)) &&
		    open_group(c, b, place, cores[i], err) < 0)
			return -1;
	return 0;
}

static int open_places(struct perf_counters *c, struct read_batch *b, struct error *err)
{
	const struct perf_pmu *devices[PERF_MAX_CORE_TYPES];
	struct perf_cpus cpus;

	if (find_pmus(b, PERF_SCOPE_DEVICE, devices)) {
		cpus = devices[0]->cpus;
	} else if (!b->target->thread_count) {
		perf_cpus_online(&cpus);
	} else {
		for (size_t i = 0; i < b->target->thread_count; i++)
			if (open_place(c, b, (struct perf_place){ b->target->threads[i], -1 }, err))
				return -1;
		return 0;
	}
	for (int cpu = 0; cpu < PERF_MAX_CPUS; cpu++)
		if (perf_cpus_has(&cpus, cpu) &&
		    open_place(c, b, (struct perf_place){ -1, cpu }, err) < 0)
			return -1;
	return 0;
}

static int open_batch(struct perf_counters *c, struct read_batch *b, struct error *err)
{
	errno = ENODEV;
	if (open_places(c, b, err) < 0)
		return -1;
	for (size_t i = 0; i < b->size; i++) {
		if (b->opened[i])
			continue;
		int cause = errno == ESRCH ? ESRCH : ENOENT;
		perf_explain(&(struct perf_refusal){ .cause = cause, .event = batch_event(b, i) },
			     err);
		errno = cause;
		return -1;
	}
	return 0;
}

static bool joins_software_group(const struct perf_event *event)
{
	return !event->group && perf_event_is_software(event) &&
	       event->encodings[0].pmu.scope == PERF_SCOPE_ANY;
}

static bool share_group(const struct perf_event *a, const struct perf_event *b)
{
	return a == b || (a->group && a->group == b->group) ||
	       (joins_software_group(a) && joins_software_group(b));
}

static int open_all(struct perf_counters *c, struct perf_events *events,
		    const struct perf_target *target, struct error *err)
{
	bool taken[PERF_MAX_EVENTS] = { false };

	for (size_t first = 0; first < events->count; first++) {
		if (taken[first])
			continue;

		struct read_batch batch = { .events = events, .target = target };
		for (size_t i = first; i < events->count; i++) {
			if (share_group(&events->items[first], &events->items[i])) {
				batch.indexes[batch.size++] = i;
				taken[i] = true;
			}
		}
		if (open_batch(c, &batch, err) < 0)
			return -1;
	}
	c->words = calloc(perf_groups_words(c->groups, c->group_count) + 1, sizeof(*c->words));
	return c->words ? 0 : error_errno(err, "perf events");
}

struct perf_counters *perf_counters_open(struct perf_events *events,
					 const struct perf_target *target, struct error *err)
{
	struct perf_counters *c = calloc(1, sizeof(*c));
	struct error failure; /* a part that is passed over must leave no error behind */

	if (!c) {
		error_errno(err, "perf events");
		return NULL;
	}
	c->event_count = events->count;
	if (open_all(c, events, target, &failure) == 0)
		return c;

	int cause = errno;
	perf_counters_close(c);
	*err = failure;
	errno = cause;
	return NULL;
}

void perf_counters_close(struct perf_counters *c)
{
	if (!c)
		return;
	/* Close members before their leader, or each would go on counting as a group of its own. */
	while (c->member_count)
		close(c->members[--c->member_count].fd);
	free(c->members);
	free(c->groups);
	free(c->words);
	free(c);
}

/* Groups start last to first, and stop and are read first to last. So the part of a hybrid event
 * that gives the time enabled has the shortest one, and a full count never looks partial. */
int perf_counters_enable(struct perf_counters *c)
{
	size_t leader = c->member_count;

	for (size_t i = c->group_count; i--;) {
		leader -= c->groups[i].size;
		if (!c->members[leader].starts_on_exec &&
		    ioctl(c->groups[i].fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
			return -1;
	}
	return 0;
}

int perf_counters_disable(struct perf_counters *c)
{
	for (size_t i = 0; i < c->group_count; i++)
		if (ioctl(c->groups[i].fd, PERF_EVENT_IOC_DISABLE, 0) < 0)
			return -1;
	return 0;
}

const struct perf_group *perf_counters_groups(const struct perf_counters *c, size_t *count)
{
	*count = c->group_count;
	return c->groups;
}

void perf_counters_decode(const struct perf_counters *c, const uint64_t *words,
			  struct perf_count *counts)
{
	const struct group_member *member = c->members;

	memset(counts, 0, c->event_count * sizeof(*counts));
	for (size_t g = 0; g < c->group_count; g++) {
		for (size_t i = 0; i < c->groups[g].size; i++, member++) {
			struct perf_count *count = &counts[member->event];

			if (words[PERF_WORD_SIZE] != c->groups[g].size) {
				count->state = words[PERF_WORD_SIZE] == PERF_SIZE_EVICTED
						       ? PERF_READ_EVICTED
						       : PERF_READ_FAILED;
				continue;
			}
			count->value += words[PERF_WORD_VALUES + i];
			count->running_ns += words[PERF_WORD_RUNNING];
			if (member->adds_enabled)
				count->enabled_ns += words[PERF_WORD_ENABLED];
		}
		words += perf_groups_words(&c->groups[g], 1);
	}
	for (size_t i = 0; i < c->event_count; i++)
		if (counts[i].running_ns > counts[i].enabled_ns)
			counts[i].running_ns = counts[i].enabled_ns;
}

void perf_counters_read(struct perf_counters *c, struct perf_count *counts)
{
	perf_groups_read(c->groups, c->group_count, c->words);
	perf_counters_decode(c, c->words, counts);
}
