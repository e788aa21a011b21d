#include "symdiff/symbolize/annotate.h"

#include "common/cli/cli.h"
#include "common/log/copy.h"
#include "common/log/stack.h"
#include "symdiff/symbolize/demangle.h"

struct annotator {
	struct modules *modules;
	ARRAY(struct module *) by_mapping; /* of this run */
	ARRAY(struct stack_frame) frames;
	struct places places;
	struct names symbols; /* names that came with the input */
	ARRAY(char *) demangled;
	uint64_t samples;
};

static void add_mapping(struct annotator *a, const struct mapping *recorded, struct log_writer *w)
{
	struct module *module = modules_add(a->modules, recorded);
	struct mapping mapping = *recorded;

	*ARRAY_ADD(a->by_mapping) = module;
	if (module && module->binary && !*mapping.path) {
		mapping.path = module->binary->file->path;
		mapping.build_id = module->binary->file->build_id;
	}
	log_add_mapping(w, &mapping);
}

static const char *demangled(struct annotator *a, const char *symbol)
{
	size_t index = names_add(&a->symbols, symbol);

	if (index == a->demangled.count)
		*ARRAY_ADD(a->demangled) = demangle_function(symbol, NULL);
	return a->demangled.items[index];
}

/* A frame's file is its function's, so a line of another file would mislead. */
static void add_places(struct annotator *a, struct stack_frame frame)
{
	for (size_t i = 0; i < a->places.count; i++) {
		const struct place *place = &a->places.items[i];

		frame.function = place->function;
		frame.file = place->function_file;
		frame.line = strcmp(place->file, frame.file) != 0 ? 0 : place->line;
		frame.inlined = i + 1 < a->places.count;
		*ARRAY_ADD(a->frames) = frame;
	}
}

/* Adds the frames for one that has no name. */
static void look_up(struct annotator *a, struct module *module, const struct log_event *event,
		    size_t index)
{
	struct stack_frame frame = event->sample.frames[index];
	uint64_t address = frame_code_address(event->run, &event->sample, index);
	double weight = index ? 0 : number_to_double(event->sample.weight);

	if (!module->binary) {
		module->unnamed_weight += weight;
		*ARRAY_ADD(a->frames) = frame;
		return;
	}
	if (elf_file_address(module->binary->file, frame_mapping(event->run, &frame), &address)) {
		binary_find(module->binary, address, &a->places);
		add_places(a, frame);
		if (a->places.count)
			return;
		module->unnamed_weight += weight;
	} else if (!index) {
		module->stray_weight += weight;
		module->stray_address = frame.address;
	}
	frame.function = FUNCTION_UNKNOWN;
	*ARRAY_ADD(a->frames) = frame;
}

static struct module *module_of(const struct annotator *a, uint32_t mapping)
{
	return mapping && mapping <= a->by_mapping.count ? a->by_mapping.items[mapping - 1] : NULL;
}

static int annotate_sample(struct annotator *a, struct log_event *event, struct error *err)
{
	struct sample *sample = &event->sample;

	a->samples++;
	a->modules->total_weight += number_to_double(sample->weight);
	a->frames.count = 0;
	for (size_t i = 0; i < sample->frame_count; i++) {
		struct stack_frame frame = sample->frames[i];
		struct module *module = module_of(a, frame.mapping);

		if (*frame.function || !module) {
			frame.function = demangled(a, frame.function);
			*ARRAY_ADD(a->frames) = frame;
			continue;
		}
		if (modules_open(a->modules, module, err) < 0)
			return -1;
		look_up(a, module, event, i);
	}
	sample->frames = a->frames.items;
	sample->frame_count = a->frames.count;
	return 0;
}

static int take_event(struct annotator *a, struct log_event *event, struct log_writer *w,
		      struct error *err)
{
	if (event->type == LOG_RUN_BEGIN)
		a->by_mapping.count = 0;
	if (event->type == LOG_MAPPING) {
		add_mapping(a, event->mapping, w);
		return 0;
	}
	if (event->type == LOG_RUN_END && event->run->damaged)
		log_set_info(w, INFO_SAMPLES_INCOMPLETE, "the log was damaged");
	else if (event->type == LOG_RUN_END && event->run->is_unfinished)
		log_set_info(w, INFO_SAMPLES_INCOMPLETE, "the log was still being recorded");
	if (event->type == LOG_SAMPLE && annotate_sample(a, event, err) < 0)
		return -1;
	return log_copy_event(w, event, err);
}

int annotate_log(struct input *in, struct modules *modules, struct log_writer *w, struct error *err)
{
	struct annotator a = { .modules = modules };
	struct log_event event;
	int rc;

	input_warn_of_unknown(in);
	while ((rc = input_next(in, &event, err)) > 0 && (rc = take_event(&a, &event, w, err)) == 0)
		continue;
	if (!rc && !a.samples)
		cli_warn("%s holds no samples; record them with -F", input_name(in));
	ARRAY_FREE_ALL(a.demangled);
	names_clear(&a.symbols);
	free(a.by_mapping.items);
	free(a.frames.items);
	free(a.places.items);
	return rc < 0 ? -1 : modules_report(modules, err);
}
