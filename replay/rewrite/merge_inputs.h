/* The runs that --merge joins: what each is called, and where it lies in the merged run. */
#pragma once

#include "common/base/intern.h"
#include "common/log/reader.h"

struct member {
	int run_number;
	char *file;
	ARRAY(struct attribute) attributes;
	int64_t wall_ns, monotonic_ns, duration_ns;
	int64_t sync_ns;      /* the time of the label to line up; -1 if it has none */
	int64_t wall_step_ns; /* how far its wall clock was set while it ran */
	bool has_phases;

	/* From members_place(). */
	char *name;
	int64_t offset_ns;
	size_t concurrent_group; /* the same for those that ran on one machine at one time */
};

/* Set `sync` and zero the rest. */
struct members {
	const char *sync; /* a label's name, or NULL */

	ARRAY(struct member) list;
	struct member next;
	struct names labels_seen;
	int64_t wall_ns, monotonic_ns, duration_ns; /* of the merged run */
};

/* Give it every event of a run but the end; then, if the run is wanted, the end too. */
void members_survey(struct members *m, const struct log_event *event, const char *file);
int members_place(struct members *m, struct error *err);
void members_free(struct members *m);

/* NULL if it has none. */
const char *member_text(const struct member *member, enum attribute_kind kind, const char *key);
