/*
 * Follows a run's labels, and knows which phase is in force and which ranges are open. A visit is
 * one stay in a phase or range. Each label takes constant time, however many ranges are open.
 */
#pragma once

#include "common/base/intern.h"
#include "common/log/model.h"

/* For tools that write every open range again at a cut. */
#define VISITS_MAX_OPEN 65536

/* Each open range is in four lists, in the order in which the ranges began. */
enum visit_list { VISITS_ALL, VISITS_OF_NAME, VISITS_OF_TRACK, VISITS_OF_BOTH, VISIT_LISTS };

struct visit {
	struct label label; /* the one that began it; see fold_numbers */
	void *data;	    /* the caller's; NULL at first */
	struct {
		struct visit *older, *newer;
		size_t list;
	} in[VISIT_LISTS];
	char strings[]; /* the name as it was given comes first */
};

/* Set the members up to the blank line, all of which may be zero, and zero the rest. */
struct visits {
	void (*began)(void *context, struct visit *visit);
	/*
	 * The visit is still in its lists. `is_cut` says that a range had no end label. The time
	 * before the first phase label ends as a visit to PHASE_START, for which `began` was not
	 * called.
	 */
	void (*ended)(void *context, struct visit *visit, int64_t end_ns, bool is_cut);
	void *context;
	size_t max_open; /* 0 for no limit */
	/* A visit's name has # for each run of digits. An end still finds its own beginning. */
	bool fold_numbers;

	struct visit *phase;  /* NULL before the first phase label */
	struct visit *oldest; /* of the open ranges */
	size_t open_count;
	struct names list_keys;
	ARRAY(struct visit *) newest; /* by list */
	struct names processes;
	ARRAY(char *) main_tracks; /* by process */
};

/* Takes labels in time order. Returns 1, 0 for an end with no beginning, or -1 past max_open.
 * Wording that error looks at every open range, so a caller that goes on gives NULL for `err`. */
int visits_take(struct visits *v, const struct label *label, struct error *err);
/* At the run's end. The ranges end innermost first. */
void visits_end_ranges(struct visits *v, int64_t end_ns);
void visits_end_phase(struct visits *v, int64_t end_ns);
/* Frees everything without calling `ended`, ready for another run. */
void visits_clear(struct visits *v);

/* The thread that began the first range of the process that `track` is in; NULL if none has. */
const char *visits_main_track(const struct visits *v, uint32_t process, const char *track);
/*
 * The open ranges that a call made now belongs to, innermost first: those of its own thread, those
 * of its process's main thread, and in a merged run the phase of its own member.
 * Gives the one after `previous`, the first if that is NULL, and NULL after the last.
 */
struct visit *visits_at_call(const struct visits *v, uint32_t process, const char *track,
			     const struct visit *previous);

/* In place, turns each run of digits into one #, and gives the name. */
char *fold_numbers(char *name);
