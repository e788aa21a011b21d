#include "record/source/gpu/intel_pmu.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/perf/group.h"
#include "common/perf/open.h"
#include "common/perf/terms.h"
#include "record/source/gpu/busy_counter.h"

#define XE_MAX_INSTANCES 9
#define TERMS_SIZE 128
/* i915 sums its frequency every 5 ms and shows whole MHz*s, so shorter spans are mostly error. */
#define FREQUENCY_PERIOD_NS (100 * NS_PER_MS)
#define FREQUENCY_UPDATE_NS (5 * NS_PER_MS)

enum meaning {
	ENGINE_NS,
	ENGINE_TICKS, /* active ones; a second event has all ticks */
	IDLE_NS,
	IDLE_MS,
	MHZ_SECONDS,
	MHZ_ADDED, /* each read adds the present frequency */
};

struct channel {
	enum meaning meaning;
	int stream;
	char terms[2][TERMS_SIZE];
	size_t word; /* of its first event in a read */
	struct gpu_load load;
};

struct intel_pmu {
	struct source source;
	int root_fd;
	struct perf_pmu pmu;
	ARRAY(struct channel) channels;
	ARRAY(int) fds;
	int util;
	struct gpu_load util_load;
	uint64_t *words, *last_words;
	bool is_first;
	int64_t frequency_period_ns, frequency_due_ns;
};

static bool is_engine(const struct channel *c)
{
	return c->meaning == ENGINE_NS || c->meaning == ENGINE_TICKS;
}

static double rise_of(const struct intel_pmu *p, size_t word)
{
	return p->words[word] > p->last_words[word] ? (double)(p->words[word] - p->last_words[word])
						    : 0;
}

static double busy_ns_of(const struct intel_pmu *p, const struct channel *c, int64_t elapsed_ns)
{
	double rise = rise_of(p, c->word);

	if (c->meaning != ENGINE_TICKS)
		return c->meaning == IDLE_MS ? rise * NS_PER_MS : rise;

	double ticks = rise_of(p, c->word + 1);
	return ticks > 0 ? rise / ticks * (double)elapsed_ns : 0;
}

/* A busy time may step back for a while. Catching up with its earlier value is not new work. */
static void keep_highest(struct intel_pmu *p)
{
	for (size_t i = 0; i < PERF_WORD_VALUES + p->fds.count; i++)
		if (p->words[i] > p->last_words[i])
			p->last_words[i] = p->words[i];
}

/* Once the driver has let go of the GPU, reads still succeed, and would show it idle. */
static bool is_gone(const struct intel_pmu *p)
{
	char path[GPU_PATH_SIZE];

	snprintf(path, sizeof(path), PERF_PMU_FOLDER "/%s", p->pmu.name);
	return faccessat(p->root_fd, path, F_OK, 0) < 0 && errno == ENOENT;
}

static enum missing read_group(struct intel_pmu *p)
{
	struct perf_group group = { .fd = p->fds.items[0], .size = p->fds.count };
	bool moved = false;

	perf_groups_read(&group, 1, p->words);
	if (p->words[PERF_WORD_SIZE] != group.size)
		return MISSING_FAILED;
	for (size_t i = 0; i < group.size; i++) {
		uint64_t *word = &p->words[PERF_WORD_VALUES + i];

		/* One that dips right after it was enabled goes below zero. */
		*word = *word > INT64_MAX ? 0 : *word;
		moved |= rise_of(p, PERF_WORD_VALUES + i) > 0;
	}
	if (!moved && is_gone(p))
		return MISSING_LOST;
	/* As when its CPU has gone offline. */
	if (!p->is_first && !rise_of(p, PERF_WORD_RUNNING))
		return MISSING_NOT_COUNTED;
	return MISSING_NO;
}

static void pmu_read(struct source *src, int64_t now_ns)
{
	struct intel_pmu *p = (struct intel_pmu *)src;
	enum missing missing = read_group(p);
	int64_t elapsed_ns = p->is_first ? 0 : (int64_t)rise_of(p, PERF_WORD_ENABLED),
		busiest_ns = 0;
	bool frequency_is_due =
		src->run->is_last_read || now_ns + src->period_ns / 2 >= p->frequency_due_ns;

	for (size_t i = 0; i < p->channels.count; i++) {
		struct channel *c = &p->channels.items[i];

		if (missing) {
			source_put_missing(src, c->stream, now_ns, missing);
		} else if (c->meaning == MHZ_ADDED) {
			source_put_value(src, c->stream, now_ns,
					 number_from_uint((uint64_t)rise_of(p, c->word)));
		} else if (c->meaning == MHZ_SECONDS) {
			if (frequency_is_due)
				source_put_value(src, c->stream, now_ns,
						 number_from_uint(p->words[c->word]));
		} else {
			int64_t busy_ns = gpu_load_add(
				&c->load, p->is_first ? 0 : busy_ns_of(p, c, elapsed_ns),
				elapsed_ns);

			busiest_ns = is_engine(c) ? max_ns(busiest_ns, busy_ns) : busiest_ns;
			gpu_load_put(src, c->stream, now_ns, &c->load);
		}
	}
	if (missing) {
		source_put_missing(src, p->util, now_ns, missing);
		return;
	}
	gpu_load_add(&p->util_load, (double)busiest_ns, elapsed_ns);
	gpu_load_put(src, p->util, now_ns, &p->util_load);
	if (frequency_is_due)
		p->frequency_due_ns = now_ns + p->frequency_period_ns;
	keep_highest(p);
	p->is_first = false;
}

static void pmu_begin(struct source *src)
{
	struct intel_pmu *p = (struct intel_pmu *)src;

	p->is_first = true;
	p->frequency_due_ns = 0;
	p->util_load = (struct gpu_load){ 0 };
	for (size_t i = 0; i < p->channels.count; i++)
		p->channels.items[i].load = (struct gpu_load){ 0 };
}

static void pmu_close(struct source *src)
{
	AUTO_FREE struct intel_pmu *p = (struct intel_pmu *)src;

	for (size_t i = 0; i < p->fds.count; i++)
		close(p->fds.items[i]);
	free(p->fds.items);
	free(p->channels.items);
	free(p->words);
	free(p->last_words);
}

/* Returns a descriptor; or -1, with errno. */
static int open_event(const struct intel_pmu *p, const char *terms, int group_fd, struct error *err)
{
	struct perf_event event = { 0 };
	struct perf_encoding encoding = { .pmu = p->pmu };
	struct perf_place place = { .pid = -1 };
	struct perf_event_attr how = { .disabled = group_fd < 0,
				       .read_format = PERF_FORMAT_GROUP |
						      PERF_FORMAT_TOTAL_TIME_ENABLED |
						      PERF_FORMAT_TOTAL_TIME_RUNNING };

	snprintf(event.typed, sizeof(event.typed), "PMU %s", p->pmu.name);
	if (perf_terms_apply(p->root_fd, terms, &event, &encoding, err) < 0) {
		errno = ENOENT;
		return -1;
	}
	while (place.cpu < PERF_MAX_CPUS && !perf_cpus_has(&p->pmu.cpus, place.cpu))
		place.cpu++;
	place.cpu %= PERF_MAX_CPUS;
	return perf_event_open_one(&event, &encoding, &how, place, group_fd, err);
}

struct opening {
	struct intel_pmu *p;
	const struct gpu *gpu;
	struct pmu_outcome *outcome;
	bool denied;
};

static bool can_open(struct opening *o, const char *terms)
{
	struct error err;
	int fd = o->denied ? -1 : open_event(o->p, terms, -1, &err);

	if (fd >= 0) {
		close(fd);
	} else if (!o->denied && errno != ENOENT && errno != ENODEV) {
		o->denied = errno == EACCES || errno == EPERM;
		o->outcome->refusal = err;
	}
	return fd >= 0;
}

/* Returns whether the PMU has it. */
static bool offer(struct opening *o, const char *name, struct channel c)
{
	struct stream stream = gpu_load_stream(name, NULL);

	if (!can_open(o, c.terms[0]) || (*c.terms[1] && !can_open(o, c.terms[1])))
		return false;
	if (is_engine(&c) && names_find(&o->outcome->taken, "util") == NAMES_NONE) {
		o->p->util = gpu_add_stream(&o->p->source, o->gpu, gpu_load_stream("util", NULL),
					    OFFER_DEFAULT);
		names_add(&o->outcome->taken, "util");
	}
	if (c.meaning == MHZ_ADDED)
		stream = (struct stream){ .name = name, .unit = "MHz" };
	if (c.meaning == MHZ_SECONDS)
		stream = (struct stream){ .name = name,
					  .unit = "MHz*s",
					  .caveat = "idle time counts as 0 MHz",
					  .kind = KIND_COUNTER,
					  .period_ns = o->p->frequency_period_ns,
					  .update_ns = FREQUENCY_UPDATE_NS };
	if (c.meaning == IDLE_MS)
		stream.caveat = XE_AWAKE_CAVEAT;
	c.stream = gpu_add_stream(&o->p->source, o->gpu, stream, OFFER_DEFAULT);
	names_add(&o->outcome->taken, name);
	if (c.stream != STREAM_UNWANTED || (is_engine(&c) && o->p->util != STREAM_UNWANTED))
		*ARRAY_ADD(o->p->channels) = c;
	return true;
}

static const struct gt_event {
	const char *name, *i915, *xe;
	enum meaning of_i915, of_xe;
} gt_events[] = {
	{ "clock", "actual-frequency", "gt-actual-frequency", MHZ_SECONDS, MHZ_ADDED },
	{ "clock_requested", "requested-frequency", "gt-requested-frequency", MHZ_SECONDS,
	  MHZ_ADDED },
	{ "rc6", "rc6-residency", "gt-c6-residency", IDLE_NS, IDLE_MS },
};

static void offer_gt_events(struct opening *o, bool is_xe)
{
	for (unsigned gt = 0; gt < GPU_MAX_GTS; gt++) {
		for (const struct gt_event *e = gt_events; e < gt_events + COUNT_OF(gt_events);
		     e++) {
			struct channel c = { .meaning = is_xe ? e->of_xe : e->of_i915 };
			char name[GPU_NAME_SIZE];

			gpu_name_in_gt(name, gt, e->name);
			if (is_xe)
				snprintf(c.terms[0], TERMS_SIZE, "%s,gt=%u", e->xe, gt);
			else if (!gt && perf_pmu_has_event(o->p->root_fd, &o->p->pmu, e->i915))
				snprintf(c.terms[0], TERMS_SIZE, "%s", e->i915);
			else
				snprintf(c.terms[0], TERMS_SIZE, "%s-gt%u", e->i915, gt);
			offer(o, name, c);
		}
	}
}

static void offer_i915(struct opening *o)
{
	struct names events = gpu_list_folder(o->p->root_fd, "*-busy", PERF_PMU_FOLDER "/%s/events",
					      o->p->pmu.name);

	for (size_t i = 0; i < events.count; i++) {
		struct channel c = { .meaning = ENGINE_NS };
		const char *event = events.items[i].text;
		char name[GPU_NAME_SIZE];

		snprintf(c.terms[0], TERMS_SIZE, "%s", event);
		snprintf(name, sizeof(name), "%.*s", (int)(strlen(event) - strlen("-busy")), event);
		names_add(&o->outcome->engines, name);
		offer(o, name, c);
	}
	names_clear(&events);
	offer_gt_events(o, false);
}

/* sysfs does not list xe's engines, so each that could exist is tried. */
static void offer_xe_class(struct opening *o, unsigned class, const char *class_name)
{
	static const char *const events[] = { "engine-active-ticks", "engine-total-ticks" };
	unsigned found = 0;

	for (unsigned i = 0; i < GPU_MAX_GTS * XE_MAX_INSTANCES; i++) {
		struct channel c = { .meaning = ENGINE_TICKS };
		char name[GPU_NAME_SIZE];

		for (size_t e = 0; e < COUNT_OF(events); e++)
			snprintf(c.terms[e], TERMS_SIZE,
				 "%s,gt=%u,engine_class=%u,engine_instance=%u", events[e],
				 i / XE_MAX_INSTANCES, class, i % XE_MAX_INSTANCES);
		snprintf(name, sizeof(name), "%s%u", class_name, found);
		found += offer(o, name, c);
	}
}

/* Any open event of xe's keeps the card awake, so sysfs serves unless engines are wanted anyway. */
static void offer_xe(struct opening *o)
{
	static const char *const classes[] = { "rcs", "bcs", "vcs", "vecs", "ccs" };
	int power_state_fd = gpu_open_power_state(o->gpu, o->p->root_fd);
	bool is_asleep = gpu_is_asleep(power_state_fd);

	if (power_state_fd >= 0)
		close(power_state_fd);
	if (is_asleep) {
		error_set(
			&o->outcome->refusal, STATUS_FAILED,
			"the GPU is asleep, and opening its PMU would wake it; start while it is in use");
		return;
	}
	for (unsigned class = 0; class < COUNT_OF(classes); class ++)
		offer_xe_class(o, class, classes[class]);
	o->outcome->keeps_awake = o->p->channels.count;
	if (o->outcome->keeps_awake)
		offer_gt_events(o, true);
}

/* One group, so that one read gets all of it at one moment. */
static int open_group(struct intel_pmu *p, struct error *err)
{
	for (size_t i = 0; i < p->channels.count; i++) {
		struct channel *c = &p->channels.items[i];

		c->word = PERF_WORD_VALUES + p->fds.count;
		for (size_t e = 0; e < COUNT_OF(c->terms) && *c->terms[e]; e++) {
			int fd = open_event(p, c->terms[e], p->fds.count ? p->fds.items[0] : -1,
					    err);

			if (fd < 0)
				return -1;
			*ARRAY_ADD(p->fds) = fd;
		}
	}
	p->words = xcalloc(PERF_WORD_VALUES + p->fds.count, sizeof(*p->words));
	p->last_words = xcalloc(PERF_WORD_VALUES + p->fds.count, sizeof(*p->words));
	if (p->fds.count && ioctl(p->fds.items[0], PERF_EVENT_IOC_ENABLE, 0) < 0)
		return error_errno(err, "PMU %s: cannot start it", p->pmu.name);
	return 0;
}

/* Only i915's PMU of an integrated GPU, which is on bus 0, has no address in its name. */
static bool find_pmu(int root_fd, const struct gpu *gpu, struct perf_pmu *pmu)
{
	char name[2 * GPU_NAME_SIZE];

	snprintf(name, sizeof(name), "%s_%s", gpu->driver, gpu->address);
	for (char *colon; (colon = strchr(name, ':'));)
		*colon = '_';
	return perf_pmu_find(root_fd, name, pmu) ||
	       (gpu_driver_is(gpu, "i915") && strstr(gpu->address, ":00:") &&
		perf_pmu_find(root_fd, "i915", pmu));
}

int intel_pmu_open(struct setup *setup, const struct gpu *gpu, struct pmu_outcome *outcome,
		   struct error *err)
{
	static const struct source_ops ops = {
		.name = "intel-pmu", .begin = pmu_begin, .read = pmu_read, .close = pmu_close
	};
	bool is_xe = gpu_driver_is(gpu, "xe");
	struct perf_pmu pmu;

	if (!is_xe && !gpu_driver_is(gpu, "i915"))
		return 0;
	error_set(
		&outcome->refusal, STATUS_FAILED,
		"%s has no PMU with engine counters here; that takes Linux %s or later, and a GPU "
		"that is not a virtual function",
		gpu->driver, is_xe ? "6.15" : "4.16");
	if (!find_pmu(setup->root_fd, gpu, &pmu))
		return 0;

	struct intel_pmu *p = xcalloc(1, sizeof(*p));
	struct opening o = { .p = p, .gpu = gpu, .outcome = outcome };
	setup_add_source(setup, &p->source, &ops);
	p->source.has_budget = true;
	p->root_fd = setup->root_fd;
	p->pmu = pmu;
	p->util = STREAM_UNWANTED;
	p->frequency_period_ns = gpu_period_ns(&p->source, FREQUENCY_PERIOD_NS);
	if (is_xe)
		offer_xe(&o);
	else
		offer_i915(&o);
	if (names_find(&outcome->taken, "util") != NAMES_NONE)
		outcome->refusal = (struct error){ 0 };
	else if (o.denied && strstr(outcome->refusal.text, "CAP_PERFMON"))
		error_set(&outcome->refusal, STATUS_FAILED,
			  "%s (`sudo setcap cap_perfmon+ep \"$(command -v gpurec)\"`)",
			  outcome->refusal.text);
	return open_group(p, err);
}
