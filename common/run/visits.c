#include "common/run/visits.h"

#include "common/base/strings.h"

/* Lists that have become empty are kept for reuse, until there are this many more than needed. */
#define SPARE_LISTS 4096

/* Two 64-bit hashes stand for the strings, so that a key needs no allocation. */
struct list_key {
	uint64_t name, track, list;
};

static uint64_t hash_text(const char *text)
{
	return hash_bytes(text, strlen(text));
}

static struct list_key key_of(enum visit_list list, uint64_t name, uint64_t track)
{
	return (struct list_key){ list == VISITS_OF_NAME || list == VISITS_OF_BOTH ? name : 0,
				  list == VISITS_OF_TRACK || list == VISITS_OF_BOTH ? track : 0,
				  list };
}

/* The newest open range with the list's name or track, or NULL. */
static struct visit *newest_in(const struct visits *v, enum visit_list list, const char *name,
			       const char *track)
{
	struct list_key key = key_of(list, hash_text(name), hash_text(track));
	size_t index = names_find_bytes(&v->list_keys, &key, sizeof(key));
	struct visit *range = index == NAMES_NONE ? NULL : v->newest.items[index];

	/* Only a clash of hashes makes this loop go round. */
	while (range && ((key.name && strcmp(range->strings, name) != 0) ||
			 (key.track && strcmp(range->label.track, track) != 0)))
		range = range->in[list].older;
	return range;
}

static void link_range(struct visits *v, struct visit *range)
{
	uint64_t name = hash_text(range->strings), track = hash_text(range->label.track);

	for (enum visit_list list = 0; list < VISIT_LISTS; list++) {
		struct list_key key = key_of(list, name, track);
		size_t index = names_add_bytes(&v->list_keys, &key, sizeof(key));

		if (index == v->newest.count)
			*ARRAY_ADD(v->newest) = NULL;
		range->in[list].list = index;
		range->in[list].newer = NULL;
		range->in[list].older = v->newest.items[index];
		if (range->in[list].older)
			range->in[list].older->in[list].newer = range;
		v->newest.items[index] = range;
	}
}

/* Keeps memory flat where a program gives each step a name of its own. */
static void drop_empty_lists(struct visits *v)
{
	names_clear(&v->list_keys);
	v->newest.count = 0;
	for (struct visit *range = v->oldest, *next; range; range = next) {
		next = range->in[VISITS_ALL].newer;
		link_range(v, range);
	}
}

char *fold_numbers(char *name)
{
	char *to = name;

	for (const char *from = name; *from; from++)
		if (!is_digit(*from))
			*to++ = *from;
		else if (!is_digit(from[1]))
			*to++ = '#';
	*to = 0;
	return name;
}

static struct visit *new_visit(const struct visits *v, const struct label *label)
{
	const char *track = label->track ? label->track : "";
	size_t names_size = (strlen(label->name) + 1) * (v->fold_numbers ? 2 : 1);
	struct visit *visit = xcalloc(1, sizeof(*visit) + names_size + strlen(track) + 1);
	char *track_copy = stpcpy(visit->strings, label->name) + 1;
	char *folded = stpcpy(track_copy, track) + 1;

	visit->label = *label;
	visit->label.name = visit->strings;
	visit->label.track = track_copy;
	if (v->fold_numbers) {
		stpcpy(folded, label->name);
		visit->label.name = fold_numbers(folded);
	}
	return visit;
}

/* In a merged run: the size of the track's "MEMBER", or 0. */
static size_t member_size(const char *track)
{
	const char *separator = strrchr(track, MERGED_TRACK_SEPARATOR);

	return separator ? (size_t)(separator - track) : 0;
}

/* The members of a merged run may have the same process ids. */
struct process_key {
	uint64_t member, process;
};

static struct process_key process_key(uint32_t process, const char *track)
{
	size_t size = member_size(track);

	return (struct process_key){ size ? hash_bytes(track, size) : 0, process };
}

const char *visits_main_track(const struct visits *v, uint32_t process, const char *track)
{
	struct process_key key = process_key(process, track);
	size_t index = names_find_bytes(&v->processes, &key, sizeof(key));

	return index == NAMES_NONE ? NULL : v->main_tracks.items[index];
}

static void begin_range(struct visits *v, const struct label *label)
{
	struct visit *range = new_visit(v, label);
	struct process_key key = process_key(label->process, range->label.track);

	if (v->newest.count > SPARE_LISTS + 2 * VISIT_LISTS * v->open_count)
		drop_empty_lists(v);
	link_range(v, range);
	if (!v->open_count++)
		v->oldest = range;
	if (!label->is_off_main &&
	    names_add_bytes(&v->processes, &key, sizeof(key)) == v->main_tracks.count)
		*ARRAY_ADD(v->main_tracks) = xstrdup(label->track);
	if (v->began)
		v->began(v->context, range);
}

static void end_range(struct visits *v, struct visit *range, int64_t end_ns, bool is_cut)
{
	if (v->ended)
		v->ended(v->context, range, end_ns, is_cut);
	if (range == v->oldest)
		v->oldest = range->in[VISITS_ALL].newer;
	for (enum visit_list list = 0; list < VISIT_LISTS; list++) {
		struct visit *older = range->in[list].older, *newer = range->in[list].newer;

		*(newer ? &newer->in[list].older : &v->newest.items[range->in[list].list]) = older;
		if (older)
			older->in[list].newer = newer;
	}
	v->open_count--;
	free(range);
}

void visits_end_ranges(struct visits *v, int64_t end_ns)
{
	while (v->open_count)
		end_range(v, newest_in(v, VISITS_ALL, "", ""), end_ns, true);
}

void visits_end_phase(struct visits *v, int64_t end_ns)
{
	if (v->phase && v->ended)
		v->ended(v->context, v->phase, end_ns, false);
	free(v->phase);
	v->phase = NULL;
}

static void begin_phase(struct visits *v, const struct label *label)
{
	if (label->kind == LABEL_LOST)
		visits_end_ranges(v, label->time_ns);
	if (!v->phase && label->time_ns)
		v->phase =
			new_visit(v, &(struct label){ .kind = LABEL_PHASE, .name = PHASE_START });
	visits_end_phase(v, label->time_ns);
	v->phase = new_visit(v, label);
	if (v->began)
		v->began(v->context, v->phase);
}

/* The name with the most open ranges or, if they all differ, that of the oldest. */
static const char *most_open_name(const struct visits *v)
{
	AUTO_FREE size_t *counts = xcalloc(v->newest.count, sizeof(*counts));
	const char *name = "";
	size_t most = 0;

	for (const struct visit *range = v->oldest; range; range = range->in[VISITS_ALL].newer) {
		if (++counts[range->in[VISITS_OF_NAME].list] > most) {
			most++;
			name = range->label.name;
		}
	}
	return name;
}

int visits_take(struct visits *v, const struct label *label, struct error *err)
{
	if (label_starts_phase(label)) {
		begin_phase(v, label);
	} else if (label->kind == LABEL_END) {
		struct visit *range = newest_in(v, VISITS_OF_BOTH, label->name, label->track);

		if (!range && !(range = newest_in(v, VISITS_OF_NAME, label->name, "")))
			return 0;
		end_range(v, range, label->time_ns, false);
	} else if (v->max_open && v->open_count == v->max_open) {
		if (!err)
			return -1;
		return error_set(
			err, STATUS_FAILED,
			"over the limit of %zu ranges open at once; is '%.100s' never ended?",
			v->max_open, most_open_name(v));
	} else {
		begin_range(v, label);
	}
	return 1;
}

struct visit *visits_at_call(const struct visits *v, uint32_t process, const char *track,
			     const struct visit *previous)
{
	struct visit *next = previous ? previous->in[VISITS_OF_TRACK].older
				      : newest_in(v, VISITS_OF_TRACK, "", track);

	if (next)
		return next;

	const char *main_track = visits_main_track(v, process, track);
	bool was_on_own = !previous || !strcmp(previous->label.track, track);
	if (was_on_own && main_track && strcmp(main_track, track) != 0 &&
	    (next = newest_in(v, VISITS_OF_TRACK, "", main_track)))
		return next;

	/* The phases of a merged run's member are ranges, on a track with the member's name. */
	size_t size = member_size(track);
	if (!size || (previous && strlen(previous->label.track) == size))
		return NULL;

	AUTO_FREE char *member = xstrndup(track, size);
	return newest_in(v, VISITS_OF_TRACK, "", member);
}

void visits_clear(struct visits *v)
{
	struct visits fresh = { .began = v->began,
				.ended = v->ended,
				.context = v->context,
				.max_open = v->max_open,
				.fold_numbers = v->fold_numbers };

	v->ended = NULL;
	visits_end_ranges(v, 0);
	visits_end_phase(v, 0);
	ARRAY_FREE_ALL(v->main_tracks);
	free(v->newest.items);
	names_clear(&v->processes);
	names_clear(&v->list_keys);
	*v = fresh;
}
