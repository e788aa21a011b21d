#include "record/import/kernels/trace_write.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/clock.h"

/* A call or a range at time 0 is believed only if the rest of the trace starts within this. */
#define NEAR_ZERO_NS (60 * NS_PER_S)
#define ID_TEXT_SIZE 16

struct trace_writer {
	struct trace *trace;
	struct log_writer *log;
	int64_t first_ns, last_ns;
	struct names devices; /* as "gpu0" */
	ARRAY(const char *) site_devices;
	/* The ranges that take some time, in the order in which they end. */
	ARRAY(const struct trace_span *) ends;
	size_t begun, ended;
	uint32_t track_thread;
	char track[ID_TEXT_SIZE];
};

static const struct trace_site *site_of(const struct trace *t, const struct trace_launch *launch)
{
	return (const void *)t->sites.items[launch->site].text;
}

static int64_t earliest_ns(const struct trace_launch *launch)
{
	return launch->call_ns == TRACE_NO_TIME ? launch->start_ns
						: min_ns(launch->call_ns, launch->start_ns);
}

static void include_time(struct trace_writer *w, int64_t ns)
{
	if (ns == TRACE_NO_TIME || ns == TRACE_OPEN_END)
		return;
	w->first_ns = min_ns(w->first_ns, ns);
	w->last_ns = max_ns(w->last_ns, ns);
}

static void include_launches(struct trace_writer *w)
{
	for (size_t i = 0; i < w->trace->launches.count; i++) {
		const struct trace_launch *launch = &w->trace->launches.items[i];

		if (site_of(w->trace, launch)->count)
			continue;
		include_time(w, launch->start_ns);
		include_time(w, launch->start_ns + launch->duration_ns);
		if (launch->call_ns)
			include_time(w, launch->call_ns);
	}
}

/* Finds the run's start and end, and leaves out the calls and ranges whose times were lost. */
static void find_extent(struct trace_writer *w)
{
	struct trace *t = w->trace;
	size_t kept = 0;

	w->first_ns = INT64_MAX;
	w->last_ns = INT64_MIN;
	include_launches(w);
	for (size_t i = 0; i < t->ranges.count; i++)
		if (t->ranges.items[i].start_ns)
			include_time(w, t->ranges.items[i].start_ns);

	bool zero_is_true = w->first_ns <= NEAR_ZERO_NS || w->first_ns == INT64_MAX;
	for (size_t i = 0; i < t->launches.count; i++) {
		if (!t->launches.items[i].call_ns && zero_is_true)
			include_time(w, 0);
		else if (!t->launches.items[i].call_ns)
			t->launches.items[i].call_ns = TRACE_NO_TIME;
	}
	for (size_t i = 0; i < t->ranges.count; i++) {
		struct trace_span range = t->ranges.items[i];

		if (!range.start_ns && !zero_is_true) {
			t->untrue_ranges++;
			continue;
		}
		include_time(w, range.start_ns);
		include_time(w, range.end_ns);
		range.id = (uint32_t)kept;
		t->ranges.items[kept++] = range;
	}
	t->ranges.count = kept;
	if (w->first_ns > w->last_ns)
		w->first_ns = w->last_ns = 0;
}

static int compare_launches(const void *left, const void *right)
{
	const struct trace_launch *a = left, *b = right;
	int order = COMPARE(earliest_ns(a), earliest_ns(b));

	return order ? order : COMPARE(a->start_ns, b->start_ns);
}

/* Of two ranges that begin together, the outer one begins first. */
static int compare_starts(const void *left, const void *right)
{
	const struct trace_span *a = left, *b = right;

	if (a->start_ns != b->start_ns)
		return COMPARE(a->start_ns, b->start_ns);
	return a->end_ns != b->end_ns ? COMPARE(b->end_ns, a->end_ns) : COMPARE(a->id, b->id);
}

/* Of two ranges that end together, the one that began later ends first. */
static int compare_ends(const void *left, const void *right)
{
	const struct trace_span *const *a = left, *const *b = right;

	return (*a)->end_ns != (*b)->end_ns ? COMPARE((*a)->end_ns, (*b)->end_ns) : COMPARE(*b, *a);
}

static void sort_by_time(struct trace_writer *w)
{
	struct trace *t = w->trace;

	ARRAY_SORT(t->launches, compare_launches);
	ARRAY_SORT(t->ranges, compare_starts);
	for (size_t i = 0; i < t->ranges.count; i++) {
		const struct trace_span *range = &t->ranges.items[i];

		if (range->end_ns != range->start_ns && range->end_ns != TRACE_OPEN_END)
			*ARRAY_ADD(w->ends) = range;
	}
	ARRAY_SORT(w->ends, compare_ends);
}

static const char *track_of(struct trace_writer *w, uint32_t thread)
{
	if (thread && thread != w->track_thread)
		snprintf(w->track, sizeof(w->track), "%" PRIu32, w->track_thread = thread);
	return thread ? w->track : NULL;
}

static void put_label(struct trace_writer *w, const struct trace_span *range, enum label_kind kind)
{
	int64_t time_ns = (kind == LABEL_BEGIN ? range->start_ns : range->end_ns) - w->first_ns;

	log_set_watermark(w->log, time_ns);
	log_put_label(w->log, &(struct label){ .time_ns = time_ns,
					       .kind = kind,
					       .name = trace_text(w->trace, range->name),
					       .track = track_of(w, range->thread.thread),
					       .process = range->thread.process });
}

static void put_labels_until(struct trace_writer *w, int64_t until_ns)
{
	const struct trace *t = w->trace;

	for (;;) {
		int64_t start_ns =
			w->begun < t->ranges.count ? t->ranges.items[w->begun].start_ns : INT64_MAX;
		int64_t end_ns =
			w->ended < w->ends.count ? w->ends.items[w->ended]->end_ns : INT64_MAX;

		if (min_ns(start_ns, end_ns) > until_ns)
			return;
		if (end_ns <= start_ns) {
			put_label(w, w->ends.items[w->ended++], LABEL_END);
			continue;
		}

		const struct trace_span *range = &t->ranges.items[w->begun++];
		put_label(w, range, LABEL_BEGIN);
		if (range->end_ns == start_ns)
			put_label(w, range, LABEL_END);
	}
}

static void put_launch(struct trace_writer *w, const struct trace_launch *from)
{
	const struct trace_site *site = site_of(w->trace, from);
	struct launch launch = {
		.duration_ns = from->duration_ns,
		.kind = site->kind,
		.has_call = from->call_ns != TRACE_NO_TIME,
		.is_total = site->count,
		.count = site->count,
		.min_ns = site->min_ns,
		.p50_ns = site->p50_ns,
		.max_ns = site->max_ns,
		.name = trace_text(w->trace, site->name),
		.device = w->site_devices.items[from->site],
		.op = trace_text(w->trace, from->op),
		.process = from->caller.process,
		.registers = site->registers,
		.queue = site->queue,
		.bytes = site->bytes,
	};

	memcpy(launch.grid, site->grid, sizeof(launch.grid));
	memcpy(launch.block, site->block, sizeof(launch.block));
	if (!launch.is_total) {
		put_labels_until(w, earliest_ns(from));
		log_set_watermark(w->log, earliest_ns(from) - w->first_ns);
		launch.start_ns = from->start_ns - w->first_ns;
		launch.call_ns = launch.has_call ? from->call_ns - w->first_ns : 0;
	}
	launch.track = track_of(w, from->caller.thread);
	log_put_launch(w->log, &launch);
}

struct site_device {
	uint32_t number;
	unsigned flags;
};

static int compare_devices(const void *left, const void *right)
{
	return COMPARE(((const struct site_device *)left)->number,
		       ((const struct site_device *)right)->number);
}

static const char *device_name(struct trace_writer *w, uint32_t number)
{
	size_t index = names_addf(&w->devices, "gpu%" PRIu32, number);

	return w->devices.items[index].text;
}

/* They are named in order, since that is the order of their streams. */
static void put_devices(struct trace_writer *w)
{
	const struct trace *t = w->trace;
	AUTO_FREE struct site_device *devices = xcalloc(t->sites.count + 1, sizeof(*devices));

	for (size_t i = 0; i < t->launches.count; i++) {
		const struct trace_launch *launch = &t->launches.items[i];

		devices[launch->site].flags |=
			(site_of(t, launch)->count ? 0 : DEVICE_HAS_STARTS) |
			(launch->call_ns == TRACE_NO_TIME ? 0 : DEVICE_HAS_CALLS);
	}
	log_expect_launches(w->log, &(struct launch_device){ 0 });
	for (size_t i = 0; i < t->sites.count; i++) {
		const struct trace_site *site = (const void *)t->sites.items[i].text;

		devices[i].number = site->device;
		*ARRAY_ADD(w->site_devices) = device_name(w, site->device);
	}
	qsort(devices, t->sites.count, sizeof(*devices), compare_devices);
	for (size_t i = 0; i < t->sites.count; i++)
		log_expect_launches(
			w->log, &(struct launch_device){ .name = device_name(w, devices[i].number),
							 .flags = devices[i].flags });
	for (size_t i = 0; i < t->models.count; i++) {
		AUTO_FREE char *device = xasprintf("gpu%" PRIu32, t->models.items[i].device);
		AUTO_FREE char *key = xasprintf("%s.model", device);

		if (names_find(&w->devices, device) != NAMES_NONE)
			log_set_info(w->log, key, "%s", trace_text(t, t->models.items[i].name));
	}
}

static void put_warning(struct trace_writer *w, const char *text)
{
	log_put_note(w->log, &(struct note){ .kind = NOTE_WARNING, .text = text });
}

static void warn_of_untrue(struct trace_writer *w, uint64_t count, const char *one,
			   const char *many)
{
	if (count)
		import_warn(w->trace->im, 0,
			    "left out %" PRIu64
			    " %s with times that cannot be true, such as a start "
			    "of 0 or an end before the start",
			    count, count == 1 ? one : many);
}

static bool has_kernels(const struct trace *t)
{
	for (size_t i = 0; i < t->launches.count; i++)
		if (site_of(t, &t->launches.items[i])->kind == LAUNCH_KERNEL)
			return true;
	return false;
}

static void put_notes(struct trace_writer *w)
{
	struct trace *t = w->trace;

	if (t->im->gunzip.damage && !t->is_cut_short) {
		AUTO_FREE char *text = xasprintf("the trace %s", t->im->gunzip.damage);

		notes_add(&t->notes, &(struct note){ .kind = NOTE_LOST_LAUNCHES, .text = text });
	}
	for (size_t i = 0; i < t->notes.count; i++) {
		struct note note = t->notes.items[i];

		/* Any earlier, a loss of unknown size would make a gap in the streams. */
		note.time_ns = note.kind == NOTE_LOST_LAUNCHES ? w->last_ns - w->first_ns : 0;
		log_put_note(w->log, &note);
	}
	if (t->is_cut_short)
		log_set_info(w->log, INFO_IMPORT_CUT_SHORT, "true");
	warn_of_untrue(w, t->untrue_launches, "launch", "launches");
	if (t->untrue_launches)
		log_put_note(w->log, &(struct note){ .kind = NOTE_LOST_LAUNCHES,
						     .count = t->untrue_launches,
						     .text = "their times cannot be true" });
	warn_of_untrue(w, t->untrue_ranges, "range", "ranges");
	if (t->untrue_ranges)
		log_put_note(
			w->log,
			&(struct note){ .count = t->untrue_ranges,
					.text = "left out a range whose times cannot be true" });
	if (!has_kernels(t)) {
		bool hints = t->hint && !t->notes.count && !t->untrue_launches;

		import_warn(t->im, 0, "the trace has no kernels%s%s", hints ? "; " : "",
			    hints ? t->hint : "");
		put_warning(w, "the trace has no kernels");
	}
}

int trace_write(struct trace *t, struct error *err)
{
	struct trace_writer w = { .trace = t, .log = t->im->log };
	int64_t wall_ns = 0;

	find_extent(&w);
	if ((uint64_t)w.last_ns - (uint64_t)w.first_ns > LOG_MAX_TIME_NS)
		return import_fail(t->im, 0, err, "its times are over the limit of 73 years apart");
	sort_by_time(&w);
	if (t->has_wall && __builtin_add_overflow(t->wall_offset_ns, w.first_ns, &wall_ns))
		wall_ns = 0;
	import_begin_run(t->im, max_ns(wall_ns, 0), 0);
	if (t->rank) {
		AUTO_FREE char *rank = xasprintf("%" PRIu32, t->rank - 1);

		import_set_tag(t->im, TAG_RANK, rank);
	}
	put_devices(&w);
	put_notes(&w);
	for (size_t i = 0; i < t->launches.count; i++)
		put_launch(&w, &t->launches.items[i]);
	put_labels_until(&w, w.last_ns);
	names_clear(&w.devices);
	free(w.site_devices.items);
	free(w.ends.items);
	return import_end_run(t->im, w.last_ns - w.first_ns, err);
}
