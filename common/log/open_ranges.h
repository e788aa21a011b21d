/* The ranges that are under way, for tools that must pair each end with its beginning. */
#ifndef COMMON_LOG_OPEN_RANGES_H
#define COMMON_LOG_OPEN_RANGES_H

#include "common/base/alloc.h"
#include "common/log/model.h"

#define OPEN_RANGES_MAX 65536

struct open_range {
	char *name, *track;
	uint64_t hash; /* of the name */
	int64_t begin_ns;
	size_t mark; /* the caller's */
};

/* Oldest first. All zeros is none. */
struct open_ranges {
	struct open_range *items;
	size_t count, capacity;
};

/* Gives the new range, or NULL past the limit. */
struct open_range *open_ranges_begin(struct open_ranges *o, const struct label *label,
				     struct error *err);
/* What an end refers to: the latest of its name on its own track, else on any. May be NULL. */
struct open_range *open_ranges_find(const struct open_ranges *o, const struct label *end);
void open_ranges_remove(struct open_ranges *o, struct open_range *range);
/* Frees everything and leaves none. */
void open_ranges_clear(struct open_ranges *o);

#endif
