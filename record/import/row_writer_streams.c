#include "record/import/row_writer_streams.h"

#include "common/cli/selection.h"

/* With fewer values than this, a column takes its period from the table's rows. */
#define MIN_OWN_STAMPS 4

static const char *keep(struct row_writer_streams *set, const char *text)
{
	size_t index = names_add(&set->texts, text ? text : "");

	return set->texts.items[index].text;
}

static bool is_named(const struct stream *s, const char *pattern)
{
	return s->kind != KIND_STATE &&
	       (pattern_matches(pattern, s->name) || pattern_matches(pattern, s->alias));
}

static bool mean_the_same(const struct stream *known, const struct stream *s)
{
	return !strcmp(known->unit, s->unit ? s->unit : "") &&
	       number_difference(known->scale, s->scale) == 0 &&
	       (known->kind == KIND_STATE) == (s->kind == KIND_STATE);
}

/* Under a later header a name may come in another unit, and is then another stream: power#2. */
static size_t find_name(struct row_writer_streams *set, const struct stream *s)
{
	size_t index = names_add(&set->names, s->name);

	for (size_t copy = 2;
	     index < set->all.count && !mean_the_same(&set->all.items[index].definition, s);
	     copy++) {
		AUTO_FREE char *name =
			xasprintf("%s#%zu", s->name, copy < 10 ? copy : set->all.count + copy);

		index = names_add(&set->names, name);
	}
	return index;
}

uint32_t row_writer_streams_add(struct row_writer_streams *set, const struct import *im,
				const struct stream *stream)
{
	size_t index = find_name(set, stream);

	if (index < set->all.count)
		return (uint32_t)index;

	struct stream *s = &ARRAY_ADD(set->all)->definition;
	*s = *stream;
	s->name = set->names.items[index].text;
	s->alias = keep(set, s->alias && strcmp(s->alias, s->name) != 0 ? s->alias : NULL);
	s->unit = keep(set, s->unit);
	s->caveat = keep(set, s->caveat);
	for (size_t i = 0; i < im->options->counters.count; i++)
		if (is_named(s, im->options->counters.items[i]))
			s->kind = KIND_COUNTER;
	set->all.items[index].bounds = bounds_of(s);
	return (uint32_t)index;
}

int row_writer_streams_check_counters(const struct row_writer_streams *set, struct import *im,
				      struct error *err)
{
	for (size_t i = 0; i < im->options->counters.count; i++) {
		const char *pattern = im->options->counters.items[i];
		size_t k = 0;

		while (k < set->all.count && !is_named(&set->all.items[k].definition, pattern))
			k++;
		if (k < set->all.count)
			continue;
		error_no_match(err, "column of numbers", pattern, &set->names);
		return import_fail(im, 0, err, "--counter: %s", err->text);
	}
	return 0;
}

void row_writer_stream_declare(struct row_writer_stream *s, struct import *im,
			       int64_t series_period_ns)
{
	struct stream stream = s->definition;

	if (s->may_be_tag && s->run.states.count <= 1) {
		s->run.fate = FATE_TAG;
		if (s->run.states.count)
			import_set_tag(im, stream.name, s->run.states.items[0].text);
		if (s->run.states.count && s->info_key)
			log_set_info(im->log, s->info_key, "%s", s->run.states.items[0].text);
		return;
	}
	if (!stream.period_ns)
		stream.period_ns = s->run.period.count >= MIN_OWN_STAMPS ? period_ns(&s->run.period)
									 : series_period_ns;
	s->run.id = log_add_stream(im->log, &stream);
	s->run.fate = FATE_DECLARED;
}

void row_writer_streams_forget_run(struct row_writer_streams *set)
{
	for (size_t i = 0; i < set->all.count; i++) {
		names_clear(&set->all.items[i].run.states);
		memset(&set->all.items[i].run, 0, sizeof(set->all.items[i].run));
	}
}

void row_writer_streams_free(struct row_writer_streams *set)
{
	row_writer_streams_forget_run(set);
	for (size_t i = 0; i < set->all.count; i++)
		free(set->all.items[i].info_key);
	free(set->all.items);
	names_clear(&set->names);
	names_clear(&set->texts);
}
