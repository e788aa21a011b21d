#include "symdiff/profile/read_samples.h"

#include <math.h>

#include "common/log/stack.h"
#include "common/run/visits.h"

#define MODULE_START 0x10000 /* any address will do but 0, which means none */
#define MAX_FOLDED_WEIGHTS 65536

static struct replicate *current_run(const struct sample_reader *g)
{
	return run_list_last(&g->profile->list);
}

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
	*ARRAY_ADD(current_run(g)->modules) = (uint32_t)index + 1;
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
		if (!g->settings->exact_names)
			frame_namer_simplify(&g->namer, &frame, &p->strings);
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
	frame.mapping = current_run(g)->modules.items[frame.mapping - 1];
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

/* The result lasts until the next call. */
static const char *tag_value(struct sample_reader *g, const struct sample *sample, const char *key)
{
	const char *value = sample_tag_value(sample, key);

	if (!value || !g->settings->folds_numbers || !is_label_tag(key))
		return value;
	g->folded.size = 0;
	bytes_add(&g->folded, value, strlen(value) + 1);
	return fold_numbers((char *)g->folded.data);
}

/* Applies the tests and --by, as far as the sample's own tags go. False if it is left out. */
static bool classify(struct sample_reader *g, const struct sample *sample, struct cell_key *key)
{
	const struct diff_settings *s = g->settings;
	bool passes = true;

	for (size_t i = 0; i < s->where.count; i++) {
		const char *value = tag_value(g, sample, s->where.items[i].key);

		*(value ? &g->tests_seen : &key->open_tests) |= 1u << i;
		passes &= !value || tag_test_passes(&s->where.items[i], value);
	}

	const char *group = s->by ? tag_value(g, sample, s->by) : NULL;
	g->by_seen |= group != NULL;
	/* The keys are wanted only for the error about a tag that nothing has. */
	if (key->open_tests & ~g->tests_seen || (s->by && !g->by_seen))
		for (size_t i = 0; i < sample->tag_count; i++)
			run_list_note_tag(&g->profile->list, sample->tags[i].key);
	key->group =
		group && passes ? (uint32_t)names_add(&g->profile->list.groups, group) : NO_GROUP;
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

	if (event_choice_prefer(&p->event, sample->event))
		run_list_forget_weights(&p->list);
	/* Folded stacks and sample lines name no event, so they go with any. */
	if ((*sample->event || p->event.wanted) && !event_choice_offer(&p->event, sample->event))
		return;
	current_run(g)->unfiltered_weight += weight;
	if (!classify(g, sample, &key) || !(weight > 0))
		return;
	key.stack = add_stack(g, event);
	run_list_add(&p->list, key, (struct cell_sum){ weight, samples_in(sample) });
	if (current_run(g)->is_folded && p->folded_weights.count < MAX_FOLDED_WEIGHTS)
		*ARRAY_ADD(p->folded_weights) = weight;
}

static void add_attribute(struct sample_reader *g, const struct attribute *attribute)
{
	if (attribute->kind == ATTRIBUTE_TAG)
		run_list_note_tag(&g->profile->list, attribute->key);
	if (attribute->kind == ATTRIBUTE_INFO && !strcmp(attribute->key, INFO_IMPORT_FORMAT))
		current_run(g)->is_folded = !strcmp(attribute->text, "folded");
}

void sample_reader_take(struct sample_reader *g, const struct log_event *event, size_t operand)
{
	struct run_list *list = &g->profile->list;

	switch (event->type) {
	case LOG_RUN_BEGIN:
		run_list_begin_run(list, event->run);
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
			current_run(g)->lost += event->note.count;
		break;
	case LOG_RUN_END:
		run_list_end_run(list, event->run, operand);
		break;
	default:
		break;
	}
}

void sample_reader_finish(struct sample_reader *g)
{
	const struct diff_settings *s = g->settings;
	struct names *tag_keys = &g->profile->list.tag_keys;

	for (size_t i = 0; i < s->where.count; i++)
		if (g->tests_seen >> i & 1)
			names_add(tag_keys, s->where.items[i].key);
	if (g->by_seen)
		names_add(tag_keys, s->by);
	frame_namer_free(&g->namer);
	free(g->stack.items);
	free(g->key.data);
	free(g->folded.data);
}
