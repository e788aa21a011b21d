#include "replay/rewrite/merge_write.h"

#include "common/base/clock.h"

/* Ranks never end at quite the same moment, and that is not worth a phase. */
#define MIN_END_PHASE_NS (100 * NS_PER_MS)

struct merged_stream {
	struct cut_plan plan;
	struct cutter cutter;
	struct log_writer *writer;
	uint32_t id;
};

/* How the members agree on a tag or a piece of information. */
struct agreement {
	const struct attribute *first;
	size_t holders;
	bool differs;
};

static bool names_a_member(const struct attribute *a)
{
	return !strcmp(a->key, TAG_RANK) || !strcmp(a->key, TAG_HOST);
}

/* A tag holds for the whole if no member differs; information, if every member has it. */
static void put_common_attributes(struct merge_writer *p)
{
	const struct members *m = p->members;
	ARRAY(struct agreement) agreements = { 0 };
	struct names keys = { 0 };

	for (size_t i = 0; i < m->list.count; i++) {
		for (size_t k = 0; k < m->list.items[i].attributes.count; k++) {
			const struct attribute *a = &m->list.items[i].attributes.items[k];
			size_t index = names_addf(&keys, "%d%s", (int)a->kind, a->key);

			if (index >= agreements.count) {
				*ARRAY_ADD(agreements) = (struct agreement){ a, 1, false };
				continue;
			}
			agreements.items[index].holders++;
			agreements.items[index].differs |=
				strcmp(a->text, agreements.items[index].first->text) != 0;
		}
	}
	for (size_t i = 0; i < agreements.count; i++) {
		const struct agreement *a = &agreements.items[i];

		if (a->first->kind != ATTRIBUTE_RESULT && !a->differs &&
		    (a->holders == m->list.count ||
		     (a->first->kind == ATTRIBUTE_TAG && !names_a_member(a->first))))
			log_set_attribute(p->writer, a->first);
	}
	free(agreements.items);
	names_clear(&keys);
}

static void put_own_attributes(struct merge_writer *p, const struct member *member)
{
	for (size_t i = 0; i < member->attributes.count; i++) {
		struct attribute a = member->attributes.items[i];
		AUTO_FREE char *key = xasprintf("%s.%s", member->name, a.key);

		a.key = key;
		if (a.kind == ATTRIBUTE_TAG)
			a.kind = ATTRIBUTE_INFO;
		log_set_attribute(p->writer, &a);
	}
}

void merge_writer_begin(struct merge_writer *p)
{
	const struct members *m = p->members;

	log_begin_run(p->writer, m->wall_ns, m->monotonic_ns);
	put_common_attributes(p);
	log_set_info(p->writer, INFO_MERGED_RUNS, "%zu", m->list.count);
	for (size_t i = 0; i < m->list.count; i++) {
		put_own_attributes(p, &m->list.items[i]);
		if (!p->lead && m->list.items[i].has_phases)
			p->lead = &m->list.items[i];
	}
	if (p->lead)
		log_expect_phases(p->writer);
}

static void put_reading(void *merged_stream, const struct reading *r)
{
	const struct merged_stream *s = merged_stream;
	struct reading renumbered = *r;

	renumbered.stream = s->id;
	log_put_reading(s->writer, &renumbered);
}

/* Readings pass through a cutter, so that a first amount does not reach back before the member's
 * start. */
static void add_stream(struct merge_writer *p, const struct stream *stream)
{
	struct merged_stream *s = xcalloc(1, sizeof(*s));

	s->plan = (struct cut_plan){ .shares_run = true, .put = put_reading, .context = s };
	s->writer = p->writer;
	s->id = shared_add_stream(&p->shared, p->writer, p->member, stream, &s->plan);
	cutter_init(&s->cutter, &s->plan, stream, p->max_gap_ns);
	*ARRAY_ADD(p->streams) = s;
}

/* `thread` is "" for a phase. */
static void put_label(struct merge_writer *p, struct label label, enum label_kind kind,
		      const char *thread)
{
	AUTO_FREE char *track =
		*thread ? xasprintf("%s%c%s", p->member->name, MERGED_TRACK_SEPARATOR, thread)
			: xstrdup(p->member->name);

	label.time_ns += p->member->offset_ns;
	label.kind = kind;
	label.track = track;
	log_put_label(p->writer, &label);
}

/* The lead's phases are the merged run's, and the other members' become ranges. Only ends that have
 * a beginning are written, so one member's lost or stray labels cannot end another's ranges. */
static void visit_began(void *merge_writer, struct visit *visit)
{
	struct merge_writer *p = merge_writer;

	if (label_starts_phase(&visit->label) && p->member == p->lead) {
		put_label(p, visit->label, LABEL_PHASE, "");
	} else if (visit->label.kind != LABEL_LOST) {
		visit->data = visit->label.kind == LABEL_PHASE ? "" : (char *)visit->label.track;
		put_label(p, visit->label, LABEL_BEGIN, visit->data);
	}
}

static void visit_ended(void *merge_writer, struct visit *visit, int64_t end_ns, bool is_cut)
{
	struct label end = visit->label;

	(void)is_cut;
	end.time_ns = end_ns;
	if (visit->data)
		put_label(merge_writer, end, LABEL_END, visit->data);
}

static void put_note(struct merge_writer *p, struct note note)
{
	AUTO_FREE char *text =
		xasprintf("%s%s%s", p->member->name, *note.text ? ": " : "", note.text);

	note.time_ns += p->member->offset_ns;
	note.text = text;
	log_put_note(p->writer, &note);
}

static void put_sample(struct merge_writer *p, struct sample sample)
{
	p->frames.count = p->tags.count = 0;
	for (size_t i = 0; i < sample.frame_count; i++) {
		struct stack_frame *frame = ARRAY_ADD(p->frames);

		*frame = sample.frames[i];
		frame->mapping += frame->mapping ? p->mappings_before : 0;
	}
	for (size_t i = 0; i < sample.tag_count; i++)
		if (strcmp(sample.tags[i].key, SAMPLE_TAG_SOURCE) != 0)
			*ARRAY_ADD(p->tags) = sample.tags[i];
	*ARRAY_ADD(p->tags) = (struct sample_tag){ SAMPLE_TAG_SOURCE, p->member->name };
	sample.time_ns += p->member->offset_ns;
	sample.frames = p->frames.items;
	sample.tags = p->tags.items;
	sample.tag_count = p->tags.count;
	log_put_sample(p->writer, &sample);
}

static const char *member_name_of(const struct merge_writer *p, struct member_names *names,
				  uint32_t id, char separator, const char *text)
{
	while (names->count <= id)
		*ARRAY_ADD(*names) = NULL;
	if (!names->items[id])
		names->items[id] = xasprintf("%s%c%s", p->member->name, separator, text);
	return names->items[id];
}

static void put_launch_device(struct merge_writer *p, struct launch_device device)
{
	int64_t duration_ns = p->member->duration_ns;

	if (*device.name)
		device.name = member_name_of(p, &p->devices, device.id, '.', device.name);
	if (!(device.flags & DEVICE_HAS_SPAN))
		device.until_ns = duration_ns;
	device.flags |= DEVICE_HAS_SPAN;
	device.from_ns = min_ns(device.from_ns, duration_ns) + p->member->offset_ns;
	device.until_ns = min_ns(device.until_ns, duration_ns) + p->member->offset_ns;
	log_expect_launches(p->writer, &device);
}

static void put_launch(struct merge_writer *p, struct launch launch)
{
	launch_shift(&launch, p->member->offset_ns);
	launch.device = member_name_of(p, &p->devices, launch.device_id, '.', launch.device);
	launch.track = member_name_of(p, &p->tracks, launch.track_id, MERGED_TRACK_SEPARATOR,
				      launch.track);
	log_put_launch(p->writer, &launch);
}

static void forget_member(struct merge_writer *p)
{
	for (size_t i = 0; i < p->streams.count; i++) {
		cutter_free(&p->streams.items[i]->cutter);
		free(p->streams.items[i]->plan.windows.items);
		free(p->streams.items[i]);
	}
	p->streams.count = 0;
	ARRAY_FREE_ALL(p->devices);
	ARRAY_FREE_ALL(p->tracks);
	p->devices = p->tracks = (struct member_names){ 0 };
	visits_clear(&p->visits);
	p->mappings_before = p->mappings;
}

static void end_member(struct merge_writer *p, int64_t end_ns)
{
	int64_t rest_ns = p->members->duration_ns - p->member->offset_ns - end_ns;

	for (size_t i = 0; i < p->streams.count; i++)
		cutter_end(&p->streams.items[i]->cutter, end_ns);
	visits_end_ranges(&p->visits, end_ns);
	visits_end_phase(&p->visits, end_ns);
	if (p->member == p->lead && rest_ns > MIN_END_PHASE_NS)
		put_label(p, (struct label){ .time_ns = end_ns, .name = PHASE_END }, LABEL_PHASE,
			  "");
	forget_member(p);
}

int merge_writer_event(struct merge_writer *p, const struct member *member,
		       const struct log_event *event, struct error *err)
{
	p->member = member;
	switch (event->type) {
	case LOG_RUN_BEGIN:
		p->visits =
			(struct visits){ visit_began, visit_ended, p, .max_open = VISITS_MAX_OPEN };
		break;
	case LOG_STREAM:
		add_stream(p, event->stream.definition);
		break;
	case LOG_MAPPING:
		p->mappings = log_add_mapping(p->writer, event->mapping);
		break;
	case LOG_READING:
		cutter_read(&p->streams.items[event->readings.stream]->cutter, &event->readings);
		break;
	case LOG_LABEL:
		return visits_take(&p->visits, &event->label, err) < 0 ? -1 : 0;
	case LOG_NOTE:
		put_note(p, event->note);
		break;
	case LOG_DAMAGE:
		put_note(p, (struct note){ event->time_ns, NOTE_WARNING, 1, event->damage });
		if (event->run->launch_devices.count)
			put_note(p, (struct note){ event->time_ns, NOTE_LOST_LAUNCHES, 0,
						   "to damage" });
		break;
	case LOG_SAMPLE:
		put_sample(p, event->sample);
		break;
	case LOG_LAUNCH_DEVICE:
		put_launch_device(p, event->launch_device);
		break;
	case LOG_LAUNCH:
		put_launch(p, event->launch);
		break;
	case LOG_RUN_END:
		end_member(p, event->time_ns);
		break;
	case LOG_ATTRIBUTE: /* merge_writer_begin() has written them */
	case LOG_CLOCKS:
	case LOG_PROGRESS:
		break;
	}
	return 0;
}

void merge_writer_free(struct merge_writer *p)
{
	forget_member(p);
	shared_free(&p->shared);
	free(p->streams.items);
	free(p->frames.items);
	free(p->tags.items);
}
