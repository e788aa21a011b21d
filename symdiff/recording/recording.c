#include "symdiff/recording/recording.h"

#include "common/cli/cli.h"
#include "common/cli/input.h"
#include "symdiff/kernels/read_launches.h"
#include "symdiff/profile/fill_table.h"
#include "symdiff/profile/read_samples.h"

static int read_events(struct recording *r, struct input *in, const struct diff_settings *s,
		       struct error *err)
{
	struct sample_reader samples = { .profile = &r->samples, .settings = s };
	struct launch_gatherer *launches = launch_gatherer_new(&r->launches);
	struct log_event event;
	int got;

	while ((got = input_next(in, &event, err)) > 0) {
		size_t operand = input_index(in);

		if (!s->wants_kernels)
			sample_reader_take(&samples, &event, operand);
		launch_gatherer_take(launches, &event, operand);
	}
	sample_reader_finish(&samples);
	launch_gatherer_free(launches);
	return got;
}

/* gpuimport adds up the samples that the options cannot tell apart, which is most of the speed. */
static int read_operands(struct recording *r, const struct diff_settings *s, struct error *err)
{
	char *for_import[2 * MAX_TESTS + 4] = { "--samples", "--condense",
						s->by ? (char *)s->by : "" };

	for (size_t i = 0; i < s->where.count; i++) {
		const struct tag_test *test = &s->where.items[i];

		/* gpuimport does not fold names, so it must keep all the values of such a tag. */
		for_import[3 + 2 * i] = "--condense";
		for_import[4 + 2 * i] = s->folds_numbers && is_label_tag(test->key)
						? test->key
						: (char *)test->text;
	}

	struct input *in =
		input_open(&(struct input_options){ .paths = s->operands.paths.items,
						    .path_count = s->operands.paths.count,
						    .import_arguments = for_import },
			   err);
	int rc = in ? read_events(r, in, s, err) : -1;
	input_close(in);
	return rc;
}

int recording_read(struct recording *r, const struct diff_settings *s, struct error *err)
{
	*r = (struct recording){
		.samples = { .list = { .settings = s, .weighed = WEIGHED_SAMPLES },
			     .event.wanted = s->event },
		.launches.list = { .settings = s, .weighed = WEIGHED_LAUNCHES },
	};
	if (read_operands(r, s, err) < 0)
		return -1;

	bool has_launches = run_list_weight(&r->launches.list) > 0;
	bool of_samples = run_list_weight(&r->samples.list) > 0 || s->event;
	bool of_launches = has_launches && !run_list_unknown_tag(&r->launches.list);

	/* A tag that only launches have, as in --by op, asks for them alone. */
	if (s->wants_kernels || (of_launches && run_list_unknown_tag(&r->samples.list)))
		of_samples = false;
	else if (!of_samples)
		of_samples = !has_launches && !r->launches.was_recorded;

	if (of_samples && profile_fill_table(&r->samples, &r->tables[r->table_count++], err) < 0)
		return -1;
	if (of_samples && !of_launches)
		return 0;
	if (kernel_profile_fill_table(&r->launches, &r->tables[r->table_count], of_samples, err) ==
	    0) {
		r->table_count++;
		return 0;
	}
	if (!of_samples)
		return -1;
	cli_warn_partial("the kernels are not compared: %s", err->text);
	*err = (struct error){ 0 };
	return 0;
}

void recording_free(struct recording *r)
{
	for (int i = 0; i < WEIGHED_KINDS; i++)
		weight_table_free(&r->tables[i]);
	profile_free(&r->samples);
	kernel_profile_free(&r->launches);
}
