/* Writes members into the merged run one after another, each at its own place in time. */
#pragma once

#include "common/run/visits.h"
#include "replay/rewrite/merge_streams.h"

/* The strings of a member's launches, by number, with the member's name before them. */
struct member_names {
	char **items;
	size_t count, capacity;
};

/* Set the first three members and zero the rest. */
struct merge_writer {
	struct log_writer *writer;
	const struct members *members;
	int64_t max_gap_ns;

	const struct member *lead; /* the one that gives the phases */
	struct shared_streams shared;
	uint32_t mappings;
	ARRAY(struct stack_frame) frames;
	ARRAY(struct sample_tag) tags;

	/* The member being written. */
	const struct member *member;
	ARRAY(struct merged_stream *) streams;
	uint32_t mappings_before;
	struct visits visits;
	struct member_names devices, tracks;
};

/* Begins the merged run, with the members' tags, information and results. */
void merge_writer_begin(struct merge_writer *p);
/* Takes each event of one member's run in turn. */
int merge_writer_event(struct merge_writer *p, const struct member *member,
		       const struct log_event *event, struct error *err);
void merge_writer_free(struct merge_writer *p);
