/* Builds a struct log_run from a run's definitions, and checks readings against them. */
#pragma once

#include "common/log/event.h"
#include "common/log/record.h"

/* A definition that has yet to be given as an event. */
struct pending_definition {
	enum log_event_type type;
	size_t index;
};

/* All zeros is an empty catalog. */
struct catalog {
	struct log_run run;
	const char *limit; /* that a malformed frame passed, if any; the caller clears it */
	bool met_unknown;  /* a definition of a later release */
	uint64_t definitions;
	size_t definition_bytes;
	ARRAY(struct pending_definition) pending;
	size_t pending_given;
};

enum decode_result { DECODE_OK, DECODE_MALFORMED, DECODE_TOO_NEW };

/* Takes the definitions that it lacks from a frame's payload. */
enum decode_result catalog_add_frame(struct catalog *c, struct cursor payload);
/* Fills in an event for the next definition that is pending, if there is one. */
bool catalog_next_definition(struct catalog *c, struct log_event *event);
/* Names the readings' states, and marks them if `losses` has risen since the stream's last. False
 * if their definitions were lost, or do not fit them. */
bool catalog_complete_readings(struct catalog *c, struct readings *b, unsigned width,
			       uint32_t losses);
/* Fills in a launch's strings. False if their definitions were lost. */
bool catalog_complete_launch(const struct catalog *c, struct launch *l);
/* Leaves an empty catalog. */
void catalog_clear(struct catalog *c);
