#include "symdiff/kernels/read_launches.h"

#include "common/base/strings.h"
#include "common/cli/selection.h"
#include "common/run/calls.h"

#define MAX_LISTED_RANGES 256
/* A run that lacks more of its launches than this is no replicate of those that have them all. */
#define MAX_LOST_SHARE 0.001

/* The launches that nothing asked for can tell apart are first added up under a key of these words.
 * The first three number the run's texts, and the last three ours. */
enum key_word {
	WORD_NAME,
	WORD_OP,
	WORD_DEVICE,
	WORD_KIND,
	WORD_HAS_CALL,
	WORD_PHASE,
	WORD_VISITOR,
	WORD_RANGES
};

enum launch_tag { BY_PHASE, BY_RANGE, BY_OP, BY_DEVICE, BY_KIND, LAUNCH_TAGS };
static const char *const tag_names[] = { "phase", "range", "op", "device", "kind" };

struct launch_gatherer {
	struct kernel_profile *profile;
	const struct diff_settings *settings;
	bool needs_callers, needs_labels, parts_devices;

	/* Of the run being read. */
	const struct log_run *run;
	struct visits visits; /* a visit's `data` is set once a launch belongs to it */
	struct calls calls;
	struct names label_names, keys;
	ARRAY(struct cell_sum) sums; /* one for each key */
	bool has_uncounted_loss, has_calls;
	ARRAY(double) visits_by_visitor;

	ARRAY(uint32_t) words;
	ARRAY(const char *) ranges;
};

/* A key's words as texts. A tag that it lacks is NULL, and `tags` has the innermost range. */
struct launch_class {
	const char *name, *tags[LAUNCH_TAGS];
	const char *const *ranges;
	size_t range_count;
	bool has_call;
	uint32_t visitor;
	uint32_t share; /* numbers the devices that are shown together; see count_shares() */
};

/* LAUNCH_TAGS for any other key, which can only be a tag of runs. */
static enum launch_tag tag_named(const char *key)
{
	enum launch_tag tag = BY_PHASE;

	while (tag < LAUNCH_TAGS && (!key || strcmp(key, tag_names[tag]) != 0))
		tag++;
	return tag;
}

static uint32_t label_number(struct launch_gatherer *g, const char *name)
{
	return (uint32_t)names_add(&g->label_names, name ? name : "");
}

/* The thread that made a visit to the range of --per. Phases are the whole run's. */
static uint32_t visitor_of(struct launch_gatherer *g, const struct visit *visit)
{
	return label_starts_phase(&visit->label) ? 0 : label_number(g, visit->label.track);
}

static void add_launch(void *gatherer, const struct launch *launch)
{
	struct launch_gatherer *g = gatherer;

	ARRAY_RESERVE(g->words, WORD_RANGES);
	g->words.count = WORD_RANGES;
	g->words.items[WORD_NAME] = launch->name_id;
	g->words.items[WORD_OP] = launch->op_id;
	g->words.items[WORD_DEVICE] = launch->device_id;
	g->words.items[WORD_KIND] = launch->kind;
	g->words.items[WORD_HAS_CALL] = launch->has_call;
	g->has_calls |= launch->has_call;
	g->words.items[WORD_PHASE] = g->words.items[WORD_VISITOR] = 0;
	if (g->needs_labels) {
		const char *phase = launch_phase(&g->visits, g->run, launch);

		/* A live log tells that it has phases only when the first one starts. */
		g->words.items[WORD_PHASE] =
			label_number(g, phase || launch->is_total ? phase : PHASE_START);
		if (g->visits.phase)
			g->visits.phase->data = g;
		for (struct visit *v = NULL; (v = launch_range(&g->visits, launch, v));) {
			*ARRAY_ADD(g->words) = label_number(g, v->label.name);
			v->data = g;
			if (g->parts_devices && pattern_matches(g->settings->per, v->label.name))
				g->words.items[WORD_VISITOR] = visitor_of(g, v);
		}
	}

	size_t index = names_add_bytes(&g->keys, g->words.items, g->words.count * sizeof(uint32_t));
	if (index == g->sums.count)
		*ARRAY_ADD(g->sums) = (struct cell_sum){ 0 };
	g->sums.items[index].weight += (double)launch->duration_ns;
	g->sums.items[index].count += (double)launch->count;
}

/* A range that holds itself, or lies in a phase of its name, is part of one visit. */
static bool lies_in_another(const struct launch_gatherer *g, const struct visit *visit)
{
	const char *per = g->settings->per;
	const struct visit *phase = g->visits.phase;

	if (visit->label.kind == LABEL_PHASE)
		return false;
	for (const struct visit *v = visit->in[VISITS_OF_TRACK].older; v;
	     v = v->in[VISITS_OF_TRACK].older)
		if (pattern_matches(per, v->label.name))
			return true;
	return phase && pattern_matches(per, phase->label.name);
}

static void count_visit(void *gatherer, struct visit *visit, int64_t end_ns, bool is_cut)
{
	struct launch_gatherer *g = gatherer;
	struct replicate *run = run_list_last(&g->profile->list);
	struct names *listed = &g->profile->range_names;
	bool is_start = !strcmp(visit->label.name, PHASE_START);

	(void)end_ns;
	(void)is_cut;
	if (listed->count < MAX_LISTED_RANGES && !is_start)
		names_add(listed, visit->label.name);
	if (!pattern_matches(g->settings->per, visit->label.name) || lies_in_another(g, visit))
		return;
	run->visits++;
	run->idle_visits += !visit->data && !is_start;

	uint32_t visitor = visitor_of(g, visit);
	ARRAY_RESERVE(g->visits_by_visitor, (size_t)visitor + 1);
	g->visits_by_visitor.items[visitor]++;
}

static struct launch_class class_of(struct launch_gatherer *g, size_t index)
{
	size_t count;
	const uint32_t *words = stack_items(&g->keys, (uint32_t)index, &count);
	const char *phase = g->label_names.items[words[WORD_PHASE]].text;
	char *const *texts = g->run->launch_texts.items;

	g->ranges.count = 0;
	for (size_t i = WORD_RANGES; i < count; i++)
		*ARRAY_ADD(g->ranges) = g->label_names.items[words[i]].text;
	return (struct launch_class){
		.name = texts[words[WORD_NAME]],
		.tags = { [BY_PHASE] = g->run->has_phases ? unless_empty(phase) : NULL,
			  [BY_RANGE] = g->ranges.count ? g->ranges.items[0] : NULL,
			  [BY_OP] = unless_empty(texts[words[WORD_OP]]),
			  [BY_DEVICE] = unless_empty(texts[words[WORD_DEVICE]]),
			  [BY_KIND] = launch_kind_name((enum launch_kind)words[WORD_KIND]) },
		.ranges = g->ranges.items,
		.range_count = g->ranges.count,
		.has_call = words[WORD_HAS_CALL],
		.visitor = words[WORD_VISITOR],
		.share = tag_named(g->settings->by) == BY_DEVICE ? words[WORD_DEVICE] : 0,
	};
}

static bool belongs_to(const struct launch_class *c, const char *pattern)
{
	bool belongs = c->tags[BY_PHASE] && pattern_matches(pattern, c->tags[BY_PHASE]);

	for (size_t i = 0; i < c->range_count && !belongs; i++)
		belongs = pattern_matches(pattern, c->ranges[i]);
	return belongs;
}

/* A launch has several ranges: range=a needs one of them to pass, and range!=a needs all. */
static bool ranges_pass(const struct launch_class *c, const struct tag_test *test)
{
	bool needs_all = tag_test_passes(test, NULL);

	for (size_t i = 0; i < c->range_count; i++)
		if (tag_test_passes(test, c->ranges[i]) != needs_all)
			return !needs_all;
	return needs_all;
}

static bool passes(const struct diff_settings *s, const struct launch_class *c,
		   struct cell_key *key)
{
	for (size_t i = 0; i < s->where.count; i++) {
		const struct tag_test *test = &s->where.items[i];
		enum launch_tag tag = tag_named(test->key);

		if (tag == LAUNCH_TAGS || !c->tags[tag])
			key->open_tests |= 1u << i;
		else if (tag == BY_RANGE ? !ranges_pass(c, test)
					 : !tag_test_passes(test, c->tags[tag]))
			return false;
	}
	return !s->per || belongs_to(c, s->per);
}

/*
 * In a job of several ranks, each visits the range and has a GPU of its own. So the launches of
 * some devices are divided only among the visits of the threads that used them. Gives those visits
 * for each share. The caller frees them.
 */
static double *count_shares(struct launch_gatherer *g)
{
	const struct tag_tests *where = &g->settings->where;
	double *visits = xcalloc(g->run->launch_texts.count + 1, sizeof(*visits));
	struct names counted = { 0 };

	ARRAY_RESERVE(g->visits_by_visitor, g->label_names.count);
	for (size_t i = 0; g->parts_devices && i < g->sums.count; i++) {
		struct launch_class c = class_of(g, i);
		uint32_t key[] = { c.share, c.visitor };
		size_t known = counted.count;
		bool is_shown = belongs_to(&c, g->settings->per);

		for (size_t k = 0; k < where->count; k++)
			is_shown &= tag_named(where->items[k].key) != BY_DEVICE ||
				    tag_test_passes(&where->items[k], c.tags[BY_DEVICE]);
		if (is_shown && names_add_bytes(&counted, key, sizeof(key)) == known)
			visits[c.share] += g->visits_by_visitor.items[c.visitor];
	}
	names_clear(&counted);
	return visits;
}

static void add_frame(struct launch_gatherer *g, const char *text, bool is_launch)
{
	struct kernel_profile *k = g->profile;

	if (!text)
		return;

	struct kernel_frame frame = { (uint32_t)names_add(&k->texts, text), is_launch };
	*ARRAY_ADD(g->words) = (uint32_t)names_add_bytes(&k->frames, &frame, sizeof(frame));
}

static uint32_t add_stack(struct launch_gatherer *g, const struct launch_class *c)
{
	g->words.count = 0;
	add_frame(g, c->name, true);
	if (g->needs_callers) {
		add_frame(g, c->tags[BY_OP], false);
		for (size_t i = 0; i < c->range_count; i++)
			add_frame(g, c->ranges[i], false);
		add_frame(g, c->tags[BY_PHASE], false);
	}
	return (uint32_t)names_add_bytes(&g->profile->stacks, g->words.items,
					 g->words.count * sizeof(uint32_t));
}

static void add_class(struct launch_gatherer *g, const struct launch_class *c, struct cell_sum sum)
{
	struct run_list *list = &g->profile->list;
	enum launch_tag by = tag_named(g->settings->by);
	struct cell_key key = { .group = NO_GROUP };
	struct names seen = { 0 };

	for (enum launch_tag tag = BY_PHASE; tag < LAUNCH_TAGS; tag++)
		if (c->tags[tag])
			run_list_note_tag(list, tag_names[tag]);
	if (!passes(g->settings, c, &key))
		return;
	if (g->settings->per && g->has_calls && !c->has_call)
		run_list_last(list)->uncalled_weight += sum.weight;
	key.stack = add_stack(g, c);
	if (by != BY_RANGE || !c->range_count) {
		if (by != LAUNCH_TAGS && c->tags[by])
			key.group = (uint32_t)names_add(&list->groups, c->tags[by]);
		run_list_add(list, key, sum);
		return;
	}
	/* It counts once in each of its ranges, even in one that holds itself. */
	for (size_t i = 0; i < c->range_count; i++)
		names_add(&seen, c->ranges[i]);
	for (size_t i = 0; i < seen.count; i++) {
		key.group = (uint32_t)names_add(&list->groups, seen.items[i].text);
		key.is_copy = i > 0;
		run_list_add(list, key, sum);
	}
	names_clear(&seen);
}

static const char *flaw_of(const struct launch_gatherer *g, const struct replicate *run,
			   double launches)
{
	if (g->has_uncounted_loss || (double)run->lost > MAX_LOST_SHARE * launches)
		return "lost launches";
	if (!launches)
		return "has no launches";
	return g->settings->per && !run->visits ? "has no visit to the range of --per" : NULL;
}

static void clear_run(struct launch_gatherer *g)
{
	calls_clear(&g->calls);
	visits_clear(&g->visits);
	names_clear(&g->label_names);
	names_clear(&g->keys);
	g->sums.count = 0;
	free(g->visits_by_visitor.items);
	memset(&g->visits_by_visitor, 0, sizeof(g->visits_by_visitor));
	g->has_uncounted_loss = g->has_calls = false;
}

static void end_run(struct launch_gatherer *g, int64_t end_ns, size_t operand)
{
	struct run_list *list = &g->profile->list;
	struct replicate *run = run_list_last(list);
	double launches = 0;

	visits_end_ranges(&g->visits, end_ns);
	visits_end_phase(&g->visits, end_ns);

	AUTO_FREE double *share_visits = count_shares(g);
	for (size_t i = 0; i < g->sums.count; i++) {
		struct launch_class class = class_of(g, i);
		struct cell_sum sum = g->sums.items[i];

		launches += sum.count;
		run->unfiltered_weight += sum.weight;
		/* The whole run is divided by all its visits, below. */
		if (share_visits[class.share]) {
			sum.weight *= (double)run->visits / share_visits[class.share];
			sum.count *= (double)run->visits / share_visits[class.share];
		}
		add_class(g, &class, sum);
	}
	g->profile->was_recorded |= g->run->launch_devices.count > 0;
	run->flaw = flaw_of(g, run, launches);
	run_list_end_run(list, g->run, operand);
	if (run->visits)
		replicate_divide(run, (double)run->visits);
	clear_run(g);
}

void launch_gatherer_take(struct launch_gatherer *g, const struct log_event *event, size_t operand)
{
	struct run_list *list = &g->profile->list;
	struct error no_limit;

	calls_take(&g->calls, event);
	switch (event->type) {
	case LOG_RUN_BEGIN:
		g->run = event->run;
		run_list_begin_run(list, event->run);
		label_number(g, "");
		break;
	case LOG_ATTRIBUTE:
		if (event->attribute->kind == ATTRIBUTE_TAG)
			run_list_note_tag(list, event->attribute->key);
		break;
	case LOG_LABEL:
		if (g->needs_labels)
			visits_take(&g->visits, &event->label, &no_limit);
		break;
	case LOG_NOTE:
		if (event->note.kind != NOTE_LOST_LAUNCHES)
			break;
		run_list_last(list)->lost += event->note.count;
		g->has_uncounted_loss |= !event->note.count;
		break;
	case LOG_RUN_END:
		end_run(g, event->time_ns, operand);
		break;
	default:
		break;
	}
}

struct launch_gatherer *launch_gatherer_new(struct kernel_profile *k)
{
	const struct diff_settings *s = k->list.settings;
	struct launch_gatherer *g = xcalloc(1, sizeof(*g));

	*g = (struct launch_gatherer){
		.profile = k,
		.settings = s,
		.needs_callers = s->format == FORMAT_SVG,
		.needs_labels = s->format == FORMAT_SVG || s->per || is_label_tag(s->by),
		.visits = { .ended = s->per ? count_visit : NULL,
			    .context = g,
			    .fold_numbers = s->folds_numbers },
		.calls = { .called = add_launch, .context = g },
	};
	g->parts_devices = s->per && tag_named(s->by) == BY_DEVICE;
	for (size_t i = 0; i < s->where.count; i++) {
		g->needs_labels |= is_label_tag(s->where.items[i].key);
		g->parts_devices |= s->per && tag_named(s->where.items[i].key) == BY_DEVICE;
	}
	return g;
}

void launch_gatherer_free(struct launch_gatherer *g)
{
	clear_run(g);
	free(g->sums.items);
	free(g->words.items);
	free(g->ranges.items);
	free(g);
}
