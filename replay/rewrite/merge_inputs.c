#include "replay/rewrite/merge_inputs.h"

#include "common/base/duration.h"
#include "common/cli/cli.h"
#include "common/cli/selection.h"

#define MAX_LABELS_LISTED 200
#define CLOCK_TOLERANCE_NS NS_PER_MS
#define MIN_STEP_NS (10 * NS_PER_MS)
#define FURTHEST_NS (LOG_MAX_TIME_NS / 2)

const char *member_text(const struct member *member, enum attribute_kind kind, const char *key)
{
	for (size_t i = 0; i < member->attributes.count; i++) {
		const struct attribute *a = &member->attributes.items[i];

		if (a->kind == kind && !strcmp(a->key, key))
			return *a->text ? a->text : NULL;
	}
	return NULL;
}

/* a - b, for clocks that may hold anything; at most FURTHEST_NS either way. */
static int64_t clock_difference(int64_t a, int64_t b)
{
	int64_t difference;

	if (__builtin_sub_overflow(a, b, &difference))
		difference = a > b ? INT64_MAX : INT64_MIN;
	return max_ns(min_ns(difference, FURTHEST_NS), -FURTHEST_NS);
}

static void survey_label(struct members *m, const struct label *label)
{
	if (!m->sync || m->next.sync_ns >= 0 ||
	    (label->kind != LABEL_PHASE && label->kind != LABEL_BEGIN))
		return;
	if (!strcmp(label->name, m->sync))
		m->next.sync_ns = label->time_ns;
	else if (m->labels_seen.count < MAX_LABELS_LISTED)
		names_add(&m->labels_seen, label->name);
}

static void add_member(struct members *m, const struct log_event *end, const char *file)
{
	struct member *member = ARRAY_ADD(m->list);
	const struct log_run *run = end->run;

	*member = m->next;
	member->run_number = run->number;
	member->file = xstrdup(file);
	member->wall_ns = run->wall_ns;
	member->monotonic_ns = run->monotonic_ns;
	member->duration_ns = end->time_ns;
	for (size_t i = 0; i < run->attributes.count; i++) {
		struct attribute *a = ARRAY_ADD(member->attributes);

		*a = run->attributes.items[i];
		a->key = xstrdup(a->key);
		a->text = xstrdup(a->text);
	}
}

void members_survey(struct members *m, const struct log_event *event, const char *file)
{
	if (event->type == LOG_RUN_BEGIN) {
		bool syncs_at_start = m->sync && !strcmp(m->sync, PHASE_START);

		m->next = (struct member){ .sync_ns = syncs_at_start ? 0 : -1 };
	} else if (event->type == LOG_LABEL) {
		m->next.has_phases |= event->label.kind == LABEL_PHASE;
		survey_label(m, &event->label);
	} else if (event->type == LOG_CLOCKS && event->clocks.wall_ns && event->run->wall_ns) {
		m->next.wall_step_ns =
			clock_difference(event->clocks.wall_ns, event->run->wall_ns) -
			event->time_ns;
	} else if (event->type == LOG_RUN_END) {
		add_member(m, event, file);
	}
}

static const char *host_of(const struct member *member)
{
	const char *host = member_text(member, ATTRIBUTE_TAG, TAG_HOST);

	return host ? host : member_text(member, ATTRIBUTE_INFO, INFO_HOST);
}

enum name_kind { NAME_RANK, NAME_SHORT_HOST, NAME_HOST, NAME_FILE, NAME_OF_RUN, NAME_KINDS };

/* NULL if the member has no name of that kind. */
static char *name_of_kind(const struct member *member, enum name_kind kind)
{
	const char *rank = member_text(member, ATTRIBUTE_TAG, TAG_RANK), *host = host_of(member);
	const char *slash = strrchr(member->file, '/'), *file = slash ? slash + 1 : member->file;
	const char *dot = strrchr(file, '.');

	switch (kind) {
	case NAME_RANK:
		return rank ? xasprintf("rank%s", rank) : NULL;
	case NAME_SHORT_HOST:
		return host ? xstrndup(host, strcspn(host, ".")) : NULL;
	case NAME_HOST:
		return host ? xstrdup(host) : NULL;
	case NAME_FILE:
		if (!strcmp(member->file, "standard input"))
			return NULL;
		return xstrndup(file, dot && dot != file ? (size_t)(dot - file) : strlen(file));
	default:
		return xasprintf("run%d", member->run_number);
	}
}

/* Each gets the first kind of name that no other has, or has been given. */
static void name_members(struct members *m)
{
	struct names given = { 0 };

	for (enum name_kind kind = 0; kind < NAME_KINDS; kind++) {
		struct names all = { 0 }, repeated = { 0 };

		for (size_t i = 0; i < m->list.count; i++) {
			AUTO_FREE char *name = name_of_kind(&m->list.items[i], kind);
			size_t known = all.count;

			if (name && names_add(&all, name) < known)
				names_add(&repeated, name);
		}
		for (size_t i = 0; i < m->list.count; i++) {
			struct member *member = &m->list.items[i];
			char *name = member->name ? NULL : name_of_kind(member, kind);

			while (name && kind == NAME_OF_RUN &&
			       names_find(&given, name) != NAMES_NONE)
				xappendf(&name, "_");
			if (name && *name && names_find(&repeated, name) == NAMES_NONE &&
			    names_find(&given, name) == NAMES_NONE)
				names_add(&given, member->name = name);
			else
				free(name);
		}
		names_clear(&all);
		names_clear(&repeated);
	}
	names_clear(&given);
}

static const char *machine_of(const struct member *member)
{
	const char *boot = member_text(member, ATTRIBUTE_INFO, INFO_BOOT_ID),
		   *host = host_of(member);

	return boot ? boot : host ? host : "";
}

static int compare_machine_and_start(const void *left, const void *right)
{
	const struct member *a = *(struct member *const *)left, *b = *(struct member *const *)right;
	int order = strcmp(machine_of(a), machine_of(b));

	return order ? order : COMPARE(a->wall_ns, b->wall_ns);
}

/* By the machine's own clock, since --sync may lay runs side by side that followed each other. */
static void find_concurrent(struct members *m)
{
	AUTO_FREE struct member **sorted = xcalloc(m->list.count, sizeof(struct member *));
	const struct member *first = NULL;
	int64_t lasts_ns = 0;

	for (size_t i = 0; i < m->list.count; i++)
		sorted[i] = &m->list.items[i];
	qsort(sorted, m->list.count, sizeof(struct member *), compare_machine_and_start);
	for (size_t i = 0; i < m->list.count; i++) {
		struct member *member = sorted[i];

		if (!first || !first->wall_ns || !*machine_of(member) ||
		    strcmp(machine_of(member), machine_of(first)) != 0 ||
		    clock_difference(member->wall_ns, first->wall_ns) >= lasts_ns) {
			first = member;
			member->concurrent_group = i;
			lasts_ns = 0;
		}
		member->concurrent_group = first->concurrent_group;
		lasts_ns = max_ns(lasts_ns, clock_difference(member->wall_ns, first->wall_ns) +
						    member->duration_ns);
	}
}

/*
 * The one whose clock the merged run keeps: the first with the label, and a wall clock if any has.
 */
static const struct member *find_reference(const struct members *m)
{
	const struct member *found = NULL;

	for (size_t i = m->list.count; i--;) {
		const struct member *member = &m->list.items[i];

		if ((!m->sync || member->sync_ns >= 0) &&
		    (!found || member->wall_ns || !found->wall_ns))
			found = member;
	}
	return found;
}

static int place_member(const struct members *m, struct member *member,
			const struct member *reference, struct error *err)
{
	char step[NUMBER_TEXT_SIZE];

	if (member->sync_ns >= 0 || m->list.count == 1) {
		member->offset_ns = reference->sync_ns - member->sync_ns;
		return 0;
	}
	if (!member->wall_ns || !reference->wall_ns)
		return error_set(err, STATUS_FAILED,
				 "%s has no wall-clock time%s; --sync '" PHASE_START
				 "' lines up the logs' starts instead",
				 (member->wall_ns ? reference : member)->file,
				 m->sync ? ", and not every log has the label" : "");
	member->offset_ns = clock_difference(member->wall_ns, reference->wall_ns);
	if (m->sync)
		cli_warn("%s has no label '%s', so it is placed by the wall clock", member->file,
			 m->sync);
	if (llabs(member->wall_step_ns) >= MIN_STEP_NS)
		cli_warn(
			"%s: the wall clock jumped by %s during the run, which is placed by its start",
			member->file, duration_format(step, llabs(member->wall_step_ns)));
	return 0;
}

/* Most often a time zone that a text file does not state. */
static void warn_of_strays(const struct members *m, const struct member *reference)
{
	char apart[NUMBER_TEXT_SIZE];

	for (size_t i = 0; i < m->list.count; i++) {
		const struct member *member = &m->list.items[i];
		int64_t lead_ns = member->offset_ns - reference->offset_ns;
		int64_t gap_ns =
			max_ns(lead_ns - reference->duration_ns, -lead_ns - member->duration_ns);

		if (gap_ns <= 0)
			continue;
		cli_warn(
			"%s and %s are %s apart, with no time in common; if a clock or a time zone "
			"(TZ) is wrong, see --sync",
			reference->file, member->file, duration_format(apart, gap_ns));
		return;
	}
}

static int64_t clock_at_zero(int64_t start_ns, int64_t offset_ns)
{
	return !start_ns || __builtin_sub_overflow(start_ns, offset_ns, &start_ns) ? 0 : start_ns;
}

/* The monotonic clock is kept only if it is one clock. */
static int64_t common_monotonic_ns(const struct members *m)
{
	int64_t zero_ns = 0;

	for (size_t i = 0; i < m->list.count; i++) {
		int64_t own_ns =
			clock_at_zero(m->list.items[i].monotonic_ns, m->list.items[i].offset_ns);

		if (zero_ns && own_ns &&
		    llabs(clock_difference(own_ns, zero_ns)) > CLOCK_TOLERANCE_NS)
			return 0;
		zero_ns = zero_ns ? zero_ns : own_ns;
	}
	return zero_ns;
}

int members_place(struct members *m, struct error *err)
{
	const struct member *reference = find_reference(m);
	int64_t earliest_ns = 0;

	if (!m->list.count)
		return error_set(err, STATUS_FAILED, "there is no run to merge");
	if (!reference)
		return error_no_match(err, "phase or range", m->sync, &m->labels_seen);
	for (size_t i = 0; i < m->list.count; i++) {
		if (place_member(m, &m->list.items[i], reference, err) < 0)
			return -1;
		earliest_ns = min_ns(earliest_ns, m->list.items[i].offset_ns);
	}
	for (size_t i = 0; i < m->list.count; i++) {
		struct member *member = &m->list.items[i];

		member->offset_ns -= earliest_ns;
		m->duration_ns = max_ns(m->duration_ns, member->offset_ns + member->duration_ns);
	}
	if (m->duration_ns >= FURTHEST_NS)
		return error_set(err, STATUS_FAILED,
				 "the logs are over 36 years apart; is a clock wrong? See --sync");
	m->wall_ns = clock_at_zero(reference->wall_ns, reference->offset_ns);
	m->monotonic_ns = common_monotonic_ns(m);
	warn_of_strays(m, reference);
	name_members(m);
	find_concurrent(m);
	return 0;
}

void members_free(struct members *m)
{
	for (size_t i = 0; i < m->list.count; i++) {
		struct member *member = &m->list.items[i];

		for (size_t k = 0; k < member->attributes.count; k++) {
			free((char *)member->attributes.items[k].key);
			free((char *)member->attributes.items[k].text);
		}
		free(member->attributes.items);
		free(member->file);
		free(member->name);
	}
	free(m->list.items);
	names_clear(&m->labels_seen);
}
