#include "record/import/table/keys.h"

#include "record/import/table/interleave.h"

/* Under these names a column may hold a load or a count too, so its cells must take turns. */
#define GPU_NAMES \
	"gpu|index|idx|device|card|gpu_n[ou]*|gpuindex|dev|dev_id|deviceid|deviceindex|minor_number"
#define OTHER_NAMES \
	"id|cpu|core|socket|xcp|instance|worker|tile|tileid|tile_id|package|disk|host|hostname"
#define PROGRAM_NAMES "name|command|comm|cmd|user"
/* Under these it can only say whose row it is. */
#define OWNER_NAMES "pid|tid|process_id|processid|rank|*_rank|node|node_id|cpu_id|core_id|worker_id"
#define OWNER_NAMES_OF_TEXT                                                                      \
	"host|host_name|hostname|nodename|node_name|machine|server|pod|container|*uuid|*bus_id|" \
	"gpu|device|card|gpu_name|device_name|process|process_name"

struct key_search {
	struct plan *plan;
	const struct csv_reader *reader;
	const struct samples *samples;
	uint64_t *groups; /* for each sample, a hash of the keys so far */
};

static void regroup(struct key_search *s, size_t column)
{
	for (size_t i = 0; column != NAMES_NONE && i < s->samples->count; i++) {
		const char *text = s->samples->items[i].cells.items[column];

		s->groups[i] = 31 * s->groups[i] + hash_bytes(text, strlen(text));
	}
}

static void add_key(struct key_search *s, size_t column)
{
	struct plan *p = s->plan;
	struct column_plan *c = &p->columns.items[column];

	if (p->device == NAMES_NONE && !c->is_text && key_matches(GPU_NAMES, c->heading.key))
		p->device = column;
	else
		p->has_keys = c->is_key = true;
	c->has_stream &= !!(c->rule->flags & RULE_TEXT);
	c->may_be_key = false;
	regroup(s, column);
}

static bool is_candidate(const struct plan *p, size_t column)
{
	const struct column_plan *c = &p->columns.items[column];

	return c->has_stream && !c->is_key && column != p->value && column != p->device &&
	       !*c->heading.unit && c->rule->kind != KIND_STATE;
}

static bool names_owner(const struct column_plan *c)
{
	return key_matches(OWNER_NAMES, c->heading.key) ||
	       (c->is_text && key_matches(OWNER_NAMES_OF_TEXT, c->heading.key));
}

static bool takes_turns(const struct key_search *s, size_t column)
{
	const struct plan *p = s->plan;
	const struct column_plan *c = &p->columns.items[column];
	bool is_named = key_matches(GPU_NAMES "|" OTHER_NAMES, c->heading.key);

	if (p->stamps.column != NAMES_NONE && (is_named || c->is_text || names_owner(c)) &&
	    interleave_splits_stamps(s->samples, s->groups, column, p->stamps.column))
		return true;
	if (p->device != NAMES_NONE || p->has_keys)
		return false;
	if (is_named && interleave_counts_up(s->samples, column))
		return true;
	return (is_named || (c->is_text && key_matches(PROGRAM_NAMES, c->heading.key))) &&
	       interleave_cycles(s->samples, column);
}

static void add_keys_by_turns(struct key_search *s)
{
	for (size_t i = 0; i < s->plan->columns.count; i++)
		if (is_candidate(s->plan, i) && takes_turns(s, i))
			add_key(s, i);
}

static void add_keys_by_name(struct key_search *s)
{
	for (size_t i = 0; i < s->plan->columns.count; i++) {
		struct column_plan *c = &s->plan->columns.items[i];

		c->may_be_key = is_candidate(s->plan, i) && names_owner(c);
		if (c->may_be_key && interleave_returns(s->samples, s->groups, i))
			add_key(s, i);
	}
}

bool keys_name_source(const struct plan *p, const struct text_row *row)
{
	for (size_t i = 0; p->has_keys && i < p->columns.count; i++)
		if ((p->columns.items[i].rule->flags & RULE_SOURCE) && !*row->cells.items[i])
			return false;
	return true;
}

static void add_sources(struct key_search *s)
{
	const struct plan *p = s->plan;
	size_t first = NAMES_NONE;

	for (size_t i = 0; i < p->columns.count; i++)
		if (p->columns.items[i].rule->flags & RULE_SOURCE)
			add_key(s, i);
	for (size_t i = 0; i < s->samples->count && p->has_keys; i++) {
		if (!keys_name_source(p, &s->samples->items[i]))
			continue;
		first = first == NAMES_NONE ? i : first;
		s->plan->has_sources |= s->groups[i] != s->groups[first];
	}
}

static int add_asked_keys(struct key_search *s, const char *names, struct error *err)
{
	struct text_row asked = { 0 };
	int rc = 0;

	row_split(&asked, names, ',');
	for (size_t i = 0; !rc && i < asked.cells.count; i++) {
		struct heading h = heading_read(asked.cells.items[i]);
		size_t column = heading_named(&s->reader->header, &h);

		if (column == NAMES_NONE)
			rc = import_fail(s->reader->im, 0, err,
					 "--devices: the table has no column '%s'", h.name);
		else if (column != s->plan->device && s->plan->columns.items[column].has_stream)
			add_key(s, column);
		heading_free(&h);
	}
	row_free(&asked);
	return rc;
}

bool keys_may_lack_gpus(const struct plan *p, const struct dialect *dialect)
{
	const struct column_rule *rule = dialect->rules;

	while (rule->keys && !(rule->flags & RULE_DEVICE))
		rule++;
	return rule->keys && !p->has_keys && p->metric == NAMES_NONE &&
	       (p->device == NAMES_NONE || (p->columns.items[p->device].rule->flags & RULE_SHARED));
}

/* Gives their count, which leaves out rows with a bad stamp. */
static size_t mark_rows(const struct key_search *s, struct row_mark *marks)
{
	struct stamp_reader *stamps = &s->plan->stamps;
	bool has_stamps = stamps->column != NAMES_NONE;
	size_t count = 0;

	for (size_t i = 0; i < s->samples->count; i++) {
		const struct text_row *row = &s->samples->items[i];

		marks[count].lead = row->lead;
		count += !has_stamps ||
			 stamp_peek(stamps, row, s->reader->decimal, &marks[count].stamp_ns);
	}
	return count;
}

static struct polls find_polls(const struct key_search *s)
{
	AUTO_FREE struct row_mark *marks = xcalloc(s->samples->count, sizeof(*marks));

	return polls_find(marks, mark_rows(s, marks), s->plan->stamps.column != NAMES_NONE);
}

static bool values_repeat_every(const struct key_search *s, size_t turns)
{
	for (size_t i = 0; i < s->plan->columns.count; i++)
		if (s->plan->columns.items[i].has_stream &&
		    interleave_repeats_every(s->samples, i, turns))
			return true;
	return false;
}

int keys_fail_for_polls(const struct csv_reader *reader, size_t size, struct error *err)
{
	return import_fail(
		reader->im, 0, err,
		"its rows come %zu at a time, but no column tells GPUs apart; record their index too, "
		"or give gpuimport --devices %zu, or --devices 1 if the rows are all of one",
		size, size);
}

/* With no polls to be seen, names that repeat within a round, as A, A, B, still give its length. */
static size_t round_of_names(const struct key_search *s)
{
	for (size_t turns = 2; s->plan->device != NAMES_NONE && turns <= POLL_MAX_ROWS; turns++)
		if (interleave_repeats_every(s->samples, s->plan->device, turns))
			return turns;
	return 0;
}

/* A single GPU's load may be periodic too, so values alone prove nothing. */
static void warn_if_periodic(const struct key_search *s)
{
	for (size_t turns = 2; turns <= POLL_MAX_ROWS / 4; turns++) {
		if (values_repeat_every(s, turns)) {
			import_warn(
				s->reader->im, 0,
				"its values repeat every %zu rows, and no column tells GPUs apart; if there "
				"are %zu, gpu0 mixes them, so give gpuimport --devices %zu",
				turns, turns, turns);
			return;
		}
	}
}

/* A GPU tool's rows are always of GPUs. Those of any other table could be anything. */
static int find_turns(struct key_search *s, const struct dialect *dialect, struct error *err)
{
	struct plan *p = s->plan;
	size_t size = p->polls.size;

	if (!dialect->of_gpus) {
		bool names_gpu = heading_find(&s->reader->header, "*gpu*") != NAMES_NONE;
		bool is_clear = size && ((names_gpu && !p->polls.is_coarse) ||
					 values_repeat_every(s, size));

		return is_clear ? keys_fail_for_polls(s->reader, size, err) : 0;
	}

	size_t names =
		p->device == NAMES_NONE ? 1 : interleave_distinct_cells(s->samples, p->device);
	if (!size && names > 1)
		size = round_of_names(s);
	if (size > names) {
		p->turns = size;
		import_warn(
			s->reader->im, 0,
			"its rows come %zu at a time, and no column tells GPUs apart, so they are "
			"taken to be gpu0 to gpu%zu in turn; gpuimport --devices says otherwise",
			size, size - 1);
	} else if (names == 1) {
		warn_if_periodic(s);
	}
	return 0;
}

/*
 * Several hosts that write to one file each have a GPU 0. The rows of one key then repeat in both
 * their values and their spacing, whereas a periodic load on one GPU leaves the spacing even.
 */
static int check_key_is_unshared(const struct key_search *s, struct error *err)
{
	AUTO_FREE struct text_row *rows = xcalloc(s->samples->count, sizeof(*rows));
	AUTO_FREE struct row_mark *marks = xcalloc(s->samples->count, sizeof(*marks));
	struct samples own = { .items = rows };
	struct key_search within = { s->plan, s->reader, &own, NULL };

	for (size_t i = 0; i < s->samples->count; i++)
		if (s->groups[i] == s->groups[0])
			rows[own.count++] = s->samples->items[i];

	size_t count = mark_rows(&within, marks);
	for (size_t size = 2; size <= POLL_MAX_ROWS / 4; size++)
		if (polls_repeat_every(marks, count, size) && values_repeat_every(&within, size))
			return import_fail(
				s->reader->im, 0, err,
				"the rows of one device come %zu at a time, as if several hosts wrote "
				"them; give each host its own file, or a column with its name. If there "
				"was only one, give gpuimport --devices 1",
				size);
	return 0;
}

static int search(struct key_search *s, const struct dialect *dialect, struct error *err)
{
	const struct import_options *options = s->reader->im->options;
	struct plan *p = s->plan;

	regroup(s, p->run);
	regroup(s, p->metric);
	regroup(s, p->device);
	add_sources(s);
	if (options->device_columns)
		return add_asked_keys(s, options->device_columns, err);
	if (!options->device_count) {
		/* An index is the better name, but may need a host beside it, or be seen only then.
		 */
		add_keys_by_turns(s);
		add_keys_by_name(s);
		add_keys_by_turns(s);
	}
	if (!keys_may_lack_gpus(p, dialect)) {
		if (options->device_count > 1)
			import_warn(s->reader->im, 0,
				    "its rows say what they are of, so --devices is not used");
		if (options->device_count != 1 && p->interval == NAMES_NONE)
			return check_key_is_unshared(s, err);
		return 0;
	}
	p->polls = find_polls(s);
	p->turns = options->device_count > 1 ? (size_t)options->device_count : 0;
	return options->device_count ? 0 : find_turns(s, dialect, err);
}

int keys_find(struct plan *p, const struct csv_reader *reader, const struct samples *samples,
	      const struct dialect *dialect, struct error *err)
{
	AUTO_FREE uint64_t *groups = xcalloc(samples->count, sizeof(*groups));

	p->rows_seen = samples->count;
	return search(&(struct key_search){ p, reader, samples, groups }, dialect, err);
}
