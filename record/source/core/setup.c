#include "record/source/core/setup.h"

#include "common/cli/selection.h"

#define DEFAULT_SET "default"
#define WILDCARDS "*?["

static struct source_set *set_of(struct setup *setup)
{
	return (struct source_set *)setup;
}

static bool is_default(const struct request *request)
{
	return !strcmp(request->text, DEFAULT_SET);
}

static const char *after_wildcards(const char *glob)
{
	const char *at = glob + strlen(glob);

	while (at > glob && !strchr("*?]", at[-1]))
		at--;
	return at;
}

/* Could one name match both? Between two globs it goes by their literal starts and ends. */
static bool globs_overlap(const char *a, const char *b)
{
	if (!pattern_is_glob(a) || !pattern_is_glob(b))
		return pattern_matches(a, b) || pattern_matches(b, a);

	size_t start_a = strcspn(a, WILDCARDS), start_b = strcspn(b, WILDCARDS);
	size_t end_a = strlen(after_wildcards(a)), end_b = strlen(after_wildcards(b));
	size_t end = end_a < end_b ? end_a : end_b;
	return !strncmp(a, b, start_a < start_b ? start_a : start_b) &&
	       !strcmp(a + strlen(a) - end, b + strlen(b) - end);
}

void setup_add_source(struct setup *setup, struct source *src, const struct source_ops *ops)
{
	struct source_set *s = set_of(setup);

	*src = (struct source){ .ops = ops,
				.setup = setup,
				.run = &s->run,
				.period_ns = setup->interval_ns,
				.wake_fd = -1 };
	src->slot = source_slot_new(s, src);
	*ARRAY_ADD(s->slots) = src->slot;
}

struct source *setup_find_source(const struct setup *setup, const struct source_ops *ops)
{
	const struct source_set *s = (const struct source_set *)setup;

	for (size_t i = 0; i < s->slots.count; i++)
		if (s->slots.items[i]->source->ops == ops)
			return s->slots.items[i]->source;
	return NULL;
}

bool setup_reads_at_labels(const struct setup *setup)
{
	const struct source_set *s = (const struct source_set *)setup;

	for (size_t i = 0; i < s->slots.count; i++)
		if (source_slot_reads_at_labels(s->slots.items[i]))
			return true;
	return false;
}

bool setup_may_be_named(const struct setup *setup, const char *prefix)
{
	AUTO_FREE char *glob = xasprintf("%s*", prefix);
	bool named = setup->listing;

	for (size_t i = 0; i < setup->requests.count; i++)
		named |= globs_overlap(glob, setup->requests.items[i].text);
	return named;
}

bool setup_may_want(const struct setup *setup, const char *prefix)
{
	for (size_t i = 0; i < setup->requests.count; i++)
		if (is_default(&setup->requests.items[i]))
			return true;
	return setup_may_be_named(setup, prefix);
}

static struct listed *add_listed(struct source_set *s, const char *name, const char *unit,
				 const char *about)
{
	struct listed *line = ARRAY_ADD(s->listing);

	*line = (struct listed){ .name = xstrdup(name),
				 .unit = xstrdup(unit),
				 .about = xstrdup(about) };
	return line;
}

void setup_list(struct setup *setup, const char *name, const char *unit, const char *about)
{
	if (setup->listing)
		add_listed(set_of(setup), name, unit, about);
}

void setup_unavailable(struct setup *setup, const char *names, const char *fmt, ...)
{
	AUTO_FREE char *reason = FORMAT_ARGUMENTS(fmt);
	add_listed(set_of(setup), names, NULL, reason)->is_unavailable = true;
}

void setup_set_info(struct setup *setup, const char *key, const char *fmt, ...)
{
	struct user_tag info = { xstrdup(key), FORMAT_ARGUMENTS(fmt) };
	*ARRAY_ADD(set_of(setup)->infos) = info;
}

void setup_warn(struct setup *setup, const char *fmt, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(fmt);
	names_add(&set_of(setup)->setup_warnings, text);
	source_set_show_warning(set_of(setup), text);
}

void setup_set_environment(struct setup *setup, const char *name, const char *value)
{
	struct source_set *s = set_of(setup);

	*ARRAY_ADD(s->environment) = xasprintf("%s=%s", name, value);
	/* The spare items are zero, which ends the list. */
	ARRAY_RESERVE(s->environment, s->environment.count + 1);
}

void setup_add_request(struct source_set *s, char *text)
{
	size_t rank = s->setup.requests.count;

	if (names_add(&s->request_texts, text) < rank)
		return;
	*ARRAY_ADD(s->setup.requests) = (struct request){ .text = text };
	if (strpbrk(text, WILDCARDS "\\"))
		*ARRAY_ADD(s->glob_ranks) = rank;
}

static void meet_request(struct source_set *s, size_t rank, struct source_slot_stream *kept)
{
	if (rank == NAMES_NONE)
		return;
	s->setup.requests.items[rank].met = true;
	kept->rank = rank < kept->rank ? rank : kept->rank;
	kept->is_named |= !is_default(&s->setup.requests.items[rank]);
}

static void meet_by_name(struct source_set *s, const char *name, struct source_slot_stream *kept)
{
	if (!name || !*name)
		return;
	meet_request(s, names_find(&s->request_texts, name), kept);
	for (size_t i = 0; i < s->glob_ranks.count; i++)
		if (pattern_matches(s->setup.requests.items[s->glob_ranks.items[i]].text, name))
			meet_request(s, s->glob_ranks.items[i], kept);
}

bool setup_offer(struct source_set *s, const struct stream *stream, enum offer offer,
		 struct source_slot_stream *kept)
{
	kept->rank = SIZE_MAX;
	pthread_mutex_lock(&s->requests_lock);
	if (offer == OFFER_DEFAULT)
		meet_request(s, names_find(&s->request_texts, DEFAULT_SET), kept);
	meet_by_name(s, stream->name, kept);
	meet_by_name(s, stream->alias, kept);
	names_add(&s->offered, stream->name);
	pthread_mutex_unlock(&s->requests_lock);
	return kept->rank != SIZE_MAX || offer == OFFER_ALWAYS || s->setup.listing;
}

static int report_unmet(const struct source_set *s, const char *text, struct error *err)
{
	size_t reasons = 0;

	error_set(err, STATUS_FAILED, "cannot record %.200s", text);
	for (size_t i = 0; i < s->listing.count; i++) {
		const struct listed *line = &s->listing.items[i];

		if (line->is_unavailable && !strstr(err->text, line->about) &&
		    globs_overlap(line->name, text))
			error_set(err, STATUS_FAILED, "%s%s%s", err->text,
				  reasons++ ? "\n  " : ": ", line->about);
	}
	if (reasons)
		return -1;
	if (s->offered.count)
		error_no_match(err, "stream or event", text, &s->offered);
	else
		error_set(err, STATUS_FAILED, "no stream or event matches '%.200s'", text);
	return error_set(err, STATUS_FAILED, "%s; gpurec --list shows them all", err->text);
}

int setup_open_sources(struct source_set *s, source_open_fn *const *table, struct error *err)
{
	struct setup *setup = &s->setup;

	for (size_t i = 0; i < setup->requests.count; i++)
		setup->requests.items[i].met = is_default(&setup->requests.items[i]);
	for (source_open_fn *const *open_row = table; *open_row; open_row++)
		if ((*open_row)(setup, err) < 0)
			return -1;
	for (size_t i = 0; i < setup->requests.count; i++)
		if (!setup->requests.items[i].met)
			return report_unmet(s, setup->requests.items[i].text, err);
	for (size_t i = 0; i < s->slots.count; i++)
		source_slot_open_budget(s->slots.items[i]);
	return 0;
}
