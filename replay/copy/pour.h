/* Writes members into the merged run one after another, each at its own place in time. */
#pragma once

#include "common/run/visits.h"
#include "replay/copy/shared.h"

/* Set the first three members and zero the rest. */
struct pour {
	struct log_writer *writer;
	const struct members *members;
	int64_t max_gap_ns;

	const struct member *lead; /* the one that gives the phases */
	struct shared_streams shared;
	uint32_t mappings;
	ARRAY(struct stack_frame) frames;
	ARRAY(struct sample_tag) tags;

	/* The member being poured. */
	const struct member *member;
	ARRAY(struct poured_stream *) streams;
	uint32_t mappings_before;
	struct visits visits;
};

/* Begins the merged run, with the members' tags, information and results. */
void pour_begin(struct pour *p);
/* Takes each event of one member's run in turn. */
int pour_event(struct pour *p, const struct member *member, const struct log_event *event,
	       struct error *err);
void pour_free(struct pour *p);
