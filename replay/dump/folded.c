#include "replay/dump/folded.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/bytes.h"
#include "common/cli/cli.h"
#include "common/cli/event_choice.h"
#include "common/log/stack.h"
#include "common/output/escape.h"
#include "common/run/tag_test.h"

struct folded_stack {
	const char *text; /* its variant, then its frames, each behind a semicolon */
	double weight;
};

struct stack_folder {
	struct event_choice event;
	struct names texts, variants;
	ARRAY(struct folded_stack) stacks; /* one for each text */
	struct bytes text;
	uint64_t count, unnamed;
};

/* The format has no escape for its separator. */
static void add_name(struct bytes *text, const char *name)
{
	size_t start = text->size;

	bytes_add(text, name, strlen(name));
	for (size_t i = start; i < text->size; i++)
		if (text->data[i] == ';')
			text->data[i] = ':';
}

static void add_frame(struct bytes *text, const struct stack_frame *frame,
		      const struct mapping *mapping)
{
	const char *module = mapping_name(mapping);
	char address[sizeof("0x") + 16];

	bytes_add(text, ";", 1);
	if (frame_has_name(frame)) {
		add_name(text, frame->function);
	} else if (!*frame->function && mapping_is_file(mapping)) {
		snprintf(address, sizeof(address), "0x%" PRIx64, frame->address);
		add_name(text, address);
	} else if (*module && *module != '[') {
		add_name(text, "[");
		add_name(text, module);
		add_name(text, "]");
	} else {
		add_name(text, *module ? module : FUNCTION_UNKNOWN);
	}
}

static void fold_sample(struct stack_folder *f, const struct log_run *run,
			const struct sample *sample)
{
	const char *variant = run_tag(run, TAG_VARIANT), *comm = sample_tag_value(sample, "comm");

	f->text.size = 0;
	names_add(&f->variants, variant ? variant : "");
	add_name(&f->text, variant ? variant : "-");
	if (comm)
		add_frame(&f->text, &(struct stack_frame){ .function = comm }, NULL);
	for (size_t i = sample->frame_count; i--;)
		add_frame(&f->text, &sample->frames[i], frame_mapping(run, &sample->frames[i]));
	if (!sample->frame_count)
		add_frame(&f->text, &(struct stack_frame){ .function = "" }, NULL);

	size_t index = names_add_bytes(&f->texts, f->text.data, f->text.size);
	if (index == f->stacks.count)
		ARRAY_ADD(f->stacks)->text = f->texts.items[index].text;
	f->stacks.items[index].weight += number_to_double(sample->weight);
	f->count++;
	f->unnamed += dump_lacks_name(run, sample);
}

static int compare_stacks(const void *left, const void *right)
{
	return strcmp(((const struct folded_stack *)left)->text,
		      ((const struct folded_stack *)right)->text);
}

static void print_stacks(struct stack_folder *f, struct out *out)
{
	ARRAY_SORT(f->stacks, compare_stacks);
	for (size_t i = 0; i < f->stacks.count; i++) {
		const char *text = f->stacks.items[i].text;

		out_plain_text(out, f->variants.count > 1 ? text : strchr(text, ';') + 1);
		out_char(out, ' ');
		out_double(out, f->stacks.items[i].weight, DIGITS_RAW);
		out_char(out, '\n');
	}
}

int dump_folded(struct dump *d, struct error *err)
{
	struct stack_folder f = { .event.wanted = d->event };
	struct log_event event;
	int rc;

	while ((rc = dump_next(d, &event, err)) > 0)
		if (event.type == LOG_SAMPLE && event_choice_offer(&f.event, event.sample.event))
			fold_sample(&f, event.run, &event.sample);
	if (!rc && (rc = event_choice_check(&f.event, err)) == 0) {
		AUTO_FREE char *warning = event_choice_warning(&f.event);

		if (warning)
			cli_warn("%s", warning);
		dump_warn_of_samples(d, f.count, f.unnamed);
		print_stacks(&f, d->out);
	}
	event_choice_free(&f.event);
	names_clear(&f.texts);
	names_clear(&f.variants);
	free(f.stacks.items);
	free(f.text.data);
	return rc;
}
