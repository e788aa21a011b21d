#include "replay/copy/pour.h"

#include "common/base/clock.h"

/* Ranks never end at quite the same moment, and that is not worth a phase. */
#define LEAST_END_PHASE_NS (100 * NS_PER_MS)

struct poured_stream {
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
	return !strcmp(a->key, "rank") || !strcmp(a->key, "host");
}

/* A tag holds for the whole if no member differs; information, if every member has it. */
static void put_common_attributes(struct pour *p)
{
	const struct members *m = p->members;
	ARRAY(struct agreement) agreements = { 0 };
	struct names keys = { 0 };

	for (size_t i = 0; i < m->list.count; i++) {
		for (size_t k = 0; k < m->list.items[i].attributes.count; k++) {
			const struct attribute *a = &m->list.items[i].attributes.items[k];
			char *key = xasprintf("%d%s", (int)a->kind, a->key);
			size_t index = names_add(&keys, key);

			free(key);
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

static void put_own_attributes(struct pour *p, const struct member *member)
{
	for (size_t i = 0; i < member->attributes.count; i++) {
		struct attribute a = member->attributes.items[i];
		char *key = xasprintf("%s.%s", member->name, a.key);

		a.key = key;
		if (a.kind == ATTRIBUTE_TAG)
			a.kind = ATTRIBUTE_INFO;
		log_set_attribute(p->writer, &a);
		free(key);
	}
}

void pour_begin(struct pour *p)
{
	const struct members *m = p->members;

	log_begin_run(p->writer, m->wall_ns, m->monotonic_ns);
	put_common_attributes(p);
	log_set_info(p->writer, MERGE_INFO_KEY, "%zu", m->list.count);
	for (size_t i = 0; i < m->list.count; i++) {
		put_own_attributes(p, &m->list.items[i]);
		if (!p->lead && m->list.items[i].has_phases)
			p->lead = &m->list.items[i];
	}
	if (p->lead)
		log_expect_phases(p->writer);
}

static void put_reading(void *poured_stream, const struct reading *r)
{
	const struct poured_stream *s = poured_stream;
	struct reading renumbered = *r;

	renumbered.stream = s->id;
	log_put_reading(s->writer, &renumbered);
}

/* Through a cutter, or a first amount would reach back past the member's start. */
static void add_stream(struct pour *p, const struct stream *stream)
{
	struct poured_stream *s = xcalloc(1, sizeof(*s));

	s->plan = (struct cut_plan){ .shares_run = true, .put = put_reading, .context = s };
	s->writer = p->writer;
	s->id = shared_add_stream(&p->shared, p->writer, p->member, stream, &s->plan);
	cutter_init(&s->cutter, &s->plan, stream, p->max_gap_ns);
	*ARRAY_ADD(p->streams) = s;
}

static void put_label(struct pour *p, int64_t time_ns, enum label_kind kind, const char *name,
		      const char *thread)
{
	char *track = xasprintf("%s%s%s", p->member->name, *thread ? "/" : "", thread);

	log_put_label(p->writer,
		      &(struct label){ time_ns + p->member->offset_ns, kind, name, track });
	free(track);
}

/* name may be NULL, for no further phase. */
static void change_phase(struct pour *p, int64_t time_ns, const char *name)
{
	if (p->phase)
		put_label(p, time_ns, LABEL_END, p->phase, "");
	free(p->phase);
	p->phase = NULL;
	if (!name)
		return;
	put_label(p, time_ns, p->member == p->lead ? LABEL_PHASE : LABEL_BEGIN, name, "");
	if (p->member != p->lead)
		p->phase = xstrdup(name);
}

static void end_ranges(struct pour *p, int64_t time_ns)
{
	for (size_t i = p->ranges.count; i--;)
		put_label(p, time_ns, LABEL_END, p->ranges.items[i].name, p->ranges.items[i].track);
	open_ranges_clear(&p->ranges);
}

/* One member's lost or stray labels must not end another's ranges. */
static int take_label(struct pour *p, const struct label *label, struct error *err)
{
	struct open_range *range;

	switch (label->kind) {
	case LABEL_LOST:
		end_ranges(p, label->time_ns);
		change_phase(p, label->time_ns, p->member == p->lead ? label->name : NULL);
		break;
	case LABEL_PHASE:
		change_phase(p, label->time_ns, label->name);
		break;
	case LABEL_BEGIN:
		put_label(p, label->time_ns, LABEL_BEGIN, label->name, label->track);
		return open_ranges_begin(&p->ranges, label, err) ? 0 : -1;
	case LABEL_END:
		if ((range = open_ranges_find(&p->ranges, label))) {
			put_label(p, label->time_ns, LABEL_END, range->name, range->track);
			open_ranges_remove(&p->ranges, range);
		}
	}
	return 0;
}

static void put_note(struct pour *p, struct note note)
{
	char *text = xasprintf("%s%s%s", p->member->name, *note.text ? ": " : "", note.text);

	note.time_ns += p->member->offset_ns;
	note.text = text;
	log_put_note(p->writer, &note);
	free(text);
}

static void put_sample(struct pour *p, struct sample sample)
{
	p->frames.count = p->tags.count = 0;
	for (size_t i = 0; i < sample.frame_count; i++) {
		struct stack_frame *frame = ARRAY_ADD(p->frames);

		*frame = sample.frames[i];
		frame->mapping += frame->mapping ? p->mappings_before : 0;
	}
	for (size_t i = 0; i < sample.tag_count; i++)
		if (strcmp(sample.tags[i].key, "source") != 0)
			*ARRAY_ADD(p->tags) = sample.tags[i];
	*ARRAY_ADD(p->tags) = (struct sample_tag){ "source", p->member->name };
	sample.time_ns += p->member->offset_ns;
	sample.frames = p->frames.items;
	sample.tags = p->tags.items;
	sample.tag_count = p->tags.count;
	log_put_sample(p->writer, &sample);
}

static void forget_member(struct pour *p)
{
	for (size_t i = 0; i < p->streams.count; i++) {
		cutter_free(&p->streams.items[i]->cutter);
		free(p->streams.items[i]->plan.windows.items);
		free(p->streams.items[i]);
	}
	p->streams.count = 0;
	p->mappings_before = p->mappings;
}

static void end_member(struct pour *p, int64_t end_ns)
{
	int64_t rest_ns = p->members->duration_ns - p->member->offset_ns - end_ns;

	for (size_t i = 0; i < p->streams.count; i++)
		cutter_end(&p->streams.items[i]->cutter, end_ns);
	end_ranges(p, end_ns);
	change_phase(p, end_ns,
		     p->member == p->lead && rest_ns > LEAST_END_PHASE_NS ? PHASE_END : NULL);
	forget_member(p);
}

int pour_event(struct pour *p, const struct member *member, const struct log_event *event,
	       struct error *err)
{
	p->member = member;
	switch (event->type) {
	case LOG_STREAM:
		add_stream(p, event->stream.definition);
		break;
	case LOG_MAPPING:
		p->mappings = log_add_mapping(p->writer, event->mapping);
		break;
	case LOG_READING:
		cutter_read(&p->streams.items[event->reading.stream]->cutter, &event->reading);
		break;
	case LOG_LABEL:
		return take_label(p, &event->label, err);
	case LOG_NOTE:
		put_note(p, event->note);
		break;
	case LOG_DAMAGE:
		put_note(p, (struct note){ event->time_ns, NOTE_WARNING, 1, event->damage });
		break;
	case LOG_SAMPLE:
		put_sample(p, event->sample);
		break;
	case LOG_RUN_END:
		end_member(p, event->time_ns);
		break;
	default:
		break;
	}
	return 0;
}

void pour_free(struct pour *p)
{
	forget_member(p);
	shared_free(&p->shared);
	open_ranges_clear(&p->ranges);
	free(p->streams.items);
	free(p->frames.items);
	free(p->tags.items);
	free(p->phase);
}
