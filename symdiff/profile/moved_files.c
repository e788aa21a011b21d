#include "symdiff/profile/moved_files.h"

#define MAX_MOVES 16
#define MAX_NAMESAKES 16 /* of one function; more say nothing about their files */

/* One matching function is enough to show a moved folder, but a renamed file needs two, since every
 * program has a main(). */
#define VOTES_NEEDED 2
#define VOTES_OF_MAIN (1u << 30)

/* In a module, the base's prefix has become the head's. They are folders, or a renamed file. */
struct move {
	uintptr_t role;
	const char *prefixes[SIDE_COUNT];
};

struct ballot {
	struct profile *profile;
	struct definition *all;
	size_t count;
	const struct names *settled_roles;
	struct names moves;
	ARRAY(size_t) votes; /* for each move */
};

static bool is_folder(const char *prefix)
{
	return !*prefix || prefix[strlen(prefix) - 1] == '/';
}

static bool lies_under(const char *file, const char *prefix)
{
	return is_folder(prefix) ? !strncmp(file, prefix, strlen(prefix)) : file == prefix;
}

static const char *prefix_of(struct profile *p, const char *file, size_t suffix_size)
{
	AUTO_FREE char *text = xstrndup(file, strlen(file) - suffix_size);

	return names_intern(&p->strings, text);
}

/* The size of the longest run of whole names that two paths end in. */
static size_t shared_suffix_size(const char *a, const char *b)
{
	size_t a_left = strlen(a), b_left = strlen(b), size = 0, shared = 0;

	while (a_left && b_left && a[a_left - 1] == b[b_left - 1]) {
		a_left--;
		b_left--;
		size++;
		if ((!a_left || a[a_left - 1] == '/') && (!b_left || b[b_left - 1] == '/'))
			shared = size;
	}
	return shared;
}

static void vote(struct ballot *b, const struct definition *base, const struct definition *head)
{
	size_t shared = shared_suffix_size(base->file, head->file);
	struct move move = { base->role,
			     { prefix_of(b->profile, base->file, shared),
			       prefix_of(b->profile, head->file, shared) } };
	size_t index = names_add_bytes(&b->moves, &move, sizeof(move));

	if (index == b->votes.count)
		*ARRAY_ADD(b->votes) = 0;
	b->votes.items[index] += !strcmp(base->stem, "main") ? VOTES_OF_MAIN
				 : shared		     ? VOTES_NEEDED
							     : 1;
}

static int compare_definitions(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	if (a->role != b->role)
		return a->role < b->role ? -1 : 1;
	return a->stem == b->stem ? strcmp(a->file, b->file) : strcmp(a->stem, b->stem);
}

static bool is_matched(const struct definition *namesakes, size_t count, size_t index)
{
	for (size_t i = 0; i < count; i++)
		if (namesakes[i].file == namesakes[index].file &&
		    namesakes[i].side != namesakes[index].side)
			return true;
	return !*namesakes[index].file;
}

static void vote_among(struct ballot *b, const struct definition *namesakes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (namesakes[i].side != SIDE_BASE || is_matched(namesakes, count, i))
			continue;
		for (size_t k = 0; k < count; k++)
			if (namesakes[k].side == SIDE_HEAD && !is_matched(namesakes, count, k))
				vote(b, &namesakes[i], &namesakes[k]);
	}
}

static void collect_votes(struct ballot *b)
{
	AUTO_FREE struct definition *sorted = xmemdup(b->all, b->count * sizeof(*b->all));

	qsort(sorted, b->count, sizeof(*sorted), compare_definitions);
	for (size_t first = 0, end = 0; first < b->count; first = end) {
		while (end < b->count && sorted[end].role == sorted[first].role &&
		       sorted[end].stem == sorted[first].stem)
			end++;
		if (end - first <= MAX_NAMESAKES)
			vote_among(b, sorted + first, end - first);
	}
}

/* If one build has both a/ and b/, then neither is the other under a new name. */
static bool is_possible(const struct ballot *b, const struct move *move)
{
	for (const struct definition *d = b->all; d < b->all + b->count; d++) {
		const char *own = move->prefixes[d->side], *other = move->prefixes[!d->side];

		if (d->role != move->role || !*other || !lies_under(d->file, other))
			continue;
		if (strlen(own) < strlen(other) || !lies_under(d->file, own))
			return false;
	}
	return true;
}

static void apply(struct ballot *b, const struct move *move)
{
	for (struct definition *d = b->all; d < b->all + b->count; d++) {
		const char *prefix = move->prefixes[d->side];

		if (d->role != move->role || !lies_under(d->file, prefix))
			continue;
		d->file = is_folder(prefix)
				  ? names_intern(&b->profile->strings, d->file + strlen(prefix))
				  : move->prefixes[SIDE_HEAD];
	}
}

static size_t votes_needed(const struct ballot *b, const struct move *move)
{
	uint32_t role = (uint32_t)move->role;

	return names_find_bytes(b->settled_roles, &role, sizeof(role)) == NAMES_NONE
		       ? VOTES_NEEDED
		       : VOTES_OF_MAIN;
}

static bool apply_best_move(struct ballot *b)
{
	struct move best, move;
	size_t most_votes = 0;

	for (size_t i = 0; i < b->votes.count; i++) {
		size_t votes = b->votes.items[i];

		memcpy(&move, b->moves.items[i].text, sizeof(move));
		if (votes > most_votes && votes >= votes_needed(b, &move) &&
		    is_possible(b, &move)) {
			most_votes = votes;
			best = move;
		}
	}
	if (most_votes)
		apply(b, &best);
	return most_votes;
}

static bool is_own_source(const char *file)
{
	const char *ending = strrchr(file, '.');

	return *file != '/' && *file != '.' && ending && ending[1] != 'h';
}

/* Where both sides spell a source file alike, the root has not moved, and a/ is not b/. */
static struct names find_settled_roles(const struct definition *definitions, size_t count)
{
	struct names files = { 0 }, roles = { 0 };

	for (const struct definition *d = definitions; d < definitions + count; d++) {
		uintptr_t own[] = { d->role, (uintptr_t)d->file, d->side };
		uintptr_t other[] = { d->role, (uintptr_t)d->file, !d->side };

		names_add_bytes(&files, own, sizeof(own));
		if (is_own_source(d->file) &&
		    names_find_bytes(&files, other, sizeof(other)) != NAMES_NONE)
			names_add_bytes(&roles, &d->role, sizeof(d->role));
	}
	names_clear(&files);
	return roles;
}

void moved_files_match(struct profile *p, struct definition *definitions, size_t count)
{
	struct names settled_roles = find_settled_roles(definitions, count);
	bool moved = count > 0;

	for (int i = 0; i < MAX_MOVES && moved; i++) {
		struct ballot b = { .profile = p,
				    .all = definitions,
				    .count = count,
				    .settled_roles = &settled_roles };

		collect_votes(&b);
		moved = apply_best_move(&b);
		names_clear(&b.moves);
		free(b.votes.items);
	}
	names_clear(&settled_roles);
}
