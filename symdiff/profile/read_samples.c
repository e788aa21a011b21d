#include "symdiff/profile/read_samples.h"

#include <math.h>

#include "common/base/bytes.h"
#include "common/log/stack.h"

#define MODULE_START 0x10000 /* any address will do but 0, which means none */
#define MAX_FOLDED_WEIGHTS 65536
#define MAX_TAG_KEYS 256

/* A run's own tags may come after its samples, so what depends on them waits for its end. */
struct cell_key {
	uint32_t stack, group;
	uint32_t open_tests; /* a bit for each test whose tag the samples lack */
};

struct cell_sum {
	double weight, samples;
};

struct sample_reader {
	struct profile *profile;
	const struct diff_settings *settings;
	struct replicate *run;
	struct names cell_keys;
	ARRAY(struct cell_sum) sums; /* one for each key */
	ARRAY(uint32_t) stack;
	struct bytes key;
	uint32_t tests_seen; /* a bit for each whose tag a sample has had */
	bool by_seen;
};

static void add_module(struct sample_reader *g, const struct mapping *mapping)
{
	struct profile *p = g->profile;
	struct mapping module = *mapping;

	module.start = mapping->size ? MODULE_START : 0;
	module.path = names_intern(&p->strings, mapping->path);
	module.build_id = names_intern(&p->strings, mapping->build_id);

	uint64_t key[] = { (uintptr_t)module.path, (uintptr_t)module.build_id, module.size,
			   module.file_offset, module.is_main };
	size_t index = names_add_bytes(&p->module_keys, key, sizeof(key));
	if (index == p->modules.count)
		*ARRAY_ADD(p->modules) = module;
	*ARRAY_ADD(g->run->modules) = (uint32_t)index + 1;
}

static uint32_t add_site(struct sample_reader *g, struct stack_frame frame)
{
	struct profile *p = g->profile;

	g->key.size = 0;
	bytes_add_uint(&g->key, (uint64_t)frame.mapping << 2 | frame.line << 1 | frame.inlined);
	bytes_add_uint(&g->key, frame.address);
	if (*frame.function) {
		bytes_add_text(&g->key, frame.function);
		bytes_add_text(&g->key, frame.file);
	}

	size_t index = names_add_bytes(&p->site_keys, g->key.data, g->key.size);
	if (index == p->sites.count) {
		frame.function = names_intern(&p->strings, frame.function);
		frame.file = names_intern(&p->strings, frame.file);
		*ARRAY_ADD(p->sites) = frame;
	}
	return (uint32_t)index;
}

/* Leaves in a frame only what its name depends on, so that few are distinct. */
static struct stack_frame reduced_frame(const struct sample_reader *g,
					const struct log_event *event, size_t index)
{
	struct stack_frame frame = event->sample.frames[index];
	const struct mapping *mapping = frame_mapping(event->run, &frame);

	frame.address = 0;
	frame.line = frame.line > 0;
	if (!mapping)
		return frame;
	frame.mapping = g->run->modules.items[frame.mapping - 1];
	if (!*frame.function && mapping_is_file(mapping))
		frame.address = frame_code_address(event->run, &event->sample, index) +
				(mapping->size ? MODULE_START - mapping->start : 0);
	return frame;
}

static uint32_t add_stack(struct sample_reader *g, const struct log_event *event)
{
	const struct diff_settings *s = g->settings;
	bool needs_callers = s->attribution == TO_INCLUSIVE || s->format == FORMAT_SVG;

	g->stack.count = 0;
	for (size_t i = 0; i < event->sample.frame_count; i++) {
		*ARRAY_ADD(g->stack) = add_site(g, reduced_frame(g, event, i));
		if (!needs_callers && !event->sample.frames[i].inlined)
			break;
	}
	if (!g->stack.count)
		*ARRAY_ADD(g->stack) =
			add_site(g, (struct stack_frame){ .function = "", .file = "" });
	return (uint32_t)names_add_bytes(&g->profile->stacks, g->stack.items,
					 g->stack.count * sizeof(uint32_t));
}

static void note_tag_key(struct profile *p, const char *key)
{
	if (p->tag_keys.count < MAX_TAG_KEYS && strcmp(key, SAMPLE_TAG_COUNT) != 0)
		names_add(&p->tag_keys, key);
}

/* Applies the tests and --by, as far as the sample's own tags go. False if it is left out. */
static bool classify(struct sample_reader *g, const struct sample *sample, struct cell_key *key)
{
	const struct diff_settings *s = g->settings;
	const char *group = s->by ? sample_tag_value(sample, s->by) : NULL;
	bool passes = true;

	for (size_t i = 0; i < s->where.count; i++) {
		const char *value = sample_tag_value(sample, s->where.items[i].key);

		*(value ? &g->tests_seen : &key->open_tests) |= 1u << i;
		passes &= !value || tag_test_passes(&s->where.items[i], value);
	}
	g->by_seen |= group != NULL;
	/* The keys are wanted only for the error about a tag that nothing has. */
	if (key->open_tests & ~g->tests_seen || (s->by && !g->by_seen))
		for (size_t i = 0; i < sample->tag_count; i++)
			note_tag_key(g->profile, sample->tags[i].key);
	key->group = group && passes ? (uint32_t)names_add(&g->profile->groups, group) : NO_GROUP;
	return passes;
}

static double samples_in(const struct sample *sample)
{
	const char *text = sample_tag_value(sample, SAMPLE_TAG_COUNT);
	struct number count;

	return text && number_parse(text, &count) ? fmax(number_to_double(count), 1) : 1;
}

static void add_sample(struct sample_reader *g, const struct log_event *event)
{
	struct profile *p = g->profile;
	const struct sample *sample = &event->sample;
	double weight = number_to_double(sample->weight);
	struct cell_key key = { 0 };

	/* Folded stacks and sample lines name no event, so they go with any. */
	if ((*sample->event || p->event.wanted) && !event_choice_offer(&p->event, sample->event))
		return;
	g->run->unfiltered_weight += weight;
	if (!classify(g, sample, &key) || !(weight > 0))
		return;
	key.stack = add_stack(g, event);

	size_t index = names_add_bytes(&g->cell_keys, &key, sizeof(key));
	if (index == g->sums.count)
		*ARRAY_ADD(g->sums) = (struct cell_sum){ 0 };
	g->sums.items[index].weight += weight;
	g->sums.items[index].samples += samples_in(sample);
	if (g->run->is_folded && p->folded_weights.count < MAX_FOLDED_WEIGHTS)
		*ARRAY_ADD(p->folded_weights) = weight;
}

static void test_run(struct sample_reader *g, const struct log_run *log_run)
{
	const struct diff_settings *s = g->settings;
	const char *group = s->by ? run_tag(log_run, s->by) : NULL;

	for (size_t i = 0; i < s->where.count; i++) {
		const char *value = run_tag(log_run, s->where.items[i].key);

		if (value)
			g->profile->tests_on_runs |= 1u << i;
		if (tag_test_passes_run(&s->where.items[i], log_run))
			continue;
		g->run->is_left_out |= value != NULL;
		g->run->unmet_tests |= 1u << i;
	}
	g->run->group = group ? (uint32_t)names_add(&g->profile->groups, group) : NO_GROUP;
}

static void keep_cells(struct sample_reader *g)
{
	struct replicate *run = g->run;

	for (size_t i = 0; i < g->sums.count && !run->is_left_out; i++) {
		struct cell_key key;

		memcpy(&key, g->cell_keys.items[i].text, sizeof(key));
		if (key.open_tests & run->unmet_tests)
			continue;
		if (key.group == NO_GROUP)
			key.group = run->group != NO_GROUP
					    ? run->group
					    : (uint32_t)names_add(&g->profile->groups, "");
		*ARRAY_ADD(run->cells) =
			(struct weight_cell){ key.stack, key.group, g->sums.items[i].weight };
		run->weight += g->sums.items[i].weight;
		run->samples += g->sums.items[i].samples;
	}
	names_clear(&g->cell_keys);
	g->sums.count = 0;
}

static void end_run(struct sample_reader *g, const struct log_run *log_run, size_t operand)
{
	struct replicate *run = g->run;
	run->id = *run_set_add(&g->profile->set, log_run, operand);
	run->is_damaged = log_run->damaged || run_info(log_run, INFO_SAMPLES_INCOMPLETE);
	test_run(g, log_run);
	keep_cells(g);
}

static void add_attribute(struct sample_reader *g, const struct attribute *attribute)
{
	if (attribute->kind == ATTRIBUTE_TAG)
		note_tag_key(g->profile, attribute->key);
	if (attribute->kind == ATTRIBUTE_INFO && !strcmp(attribute->key, INFO_IMPORT_FORMAT))
		g->run->is_folded = !strcmp(attribute->text, "folded");
}

static void take_event(struct sample_reader *g, const struct log_event *event, size_t operand)
{
	switch (event->type) {
	case LOG_RUN_BEGIN:
		g->run = ARRAY_ADD(g->profile->runs);
		g->run->number = event->run->number;
		break;
	case LOG_SAMPLE:
		add_sample(g, event);
		break;
	case LOG_MAPPING:
		add_module(g, event->mapping);
		break;
	case LOG_ATTRIBUTE:
		add_attribute(g, event->attribute);
		break;
	case LOG_NOTE:
		if (event->note.kind == NOTE_LOST_SAMPLES)
			g->run->lost_samples += event->note.count;
		break;
	case LOG_RUN_END:
		end_run(g, event->run, operand);
		break;
	case LOG_STREAM:
	case LOG_READING:
	case LOG_LABEL:
	case LOG_LAUNCH_DEVICE:
	case LOG_LAUNCH:
	case LOG_CLOCKS:
	case LOG_PROGRESS:
	case LOG_DAMAGE:
		break;
	}
}

int profile_read_samples(struct profile *p, struct input *in, const struct diff_settings *s,
			 struct error *err)
{
	struct sample_reader g = { .profile = p, .settings = s };
	struct log_event event;
	int got;

	p->event.wanted = s->event;
	while ((got = input_next(in, &event, err)) > 0)
		take_event(&g, &event, input_index(in));
	for (size_t i = 0; i < s->where.count; i++)
		if (g.tests_seen >> i & 1)
			names_add(&p->tag_keys, s->where.items[i].key);
	if (g.by_seen)
		names_add(&p->tag_keys, s->by);
	names_clear(&g.cell_keys);
	free(g.sums.items);
	free(g.stack.items);
	free(g.key.data);
	return got;
}
