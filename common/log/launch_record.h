/*
 * Records of launches, stored by column. All of a launch but its times is a `site`, which a record
 * holds once. The times are stored as differences from what the launches before them suggest.
 */
#pragma once

#include "common/log/record.h"

#define LAUNCH_RECORD_MAX_ROWS 16384

enum site_field {
	SITE_KIND,
	SITE_FLAGS,
	SITE_LANE,
	SITE_NAME,
	SITE_DEVICE,
	SITE_OP,
	SITE_TRACK,
	SITE_PROCESS,
	SITE_QUEUE,
	SITE_GRID,
	SITE_BLOCK = SITE_GRID + 3,
	SITE_REGISTERS = SITE_BLOCK + 3,
	SITE_BYTES,
	SITE_COUNT,
	SITE_MIN,
	SITE_P50,
	SITE_MAX,
	SITE_FIELDS
};

enum site_flag { SITE_HAS_CALL = 1, SITE_IS_CARRIED = 2, SITE_IS_TOTAL = 4 };

enum row_field { ROW_STEP, ROW_SITE, ROW_CALL, ROW_START, ROW_DURATION, ROW_FIELDS };

/* What the rows so far suggest of a site's next row. The arithmetic is modulo 2^64. */
struct site_history {
	uint64_t duration_ns;
	uint64_t lane_end_ns; /* kept in the first site of each lane */
	uint32_t lane, successor;
};

/* A launch starts soon after its call, or soon after the one before it in its queue ends. */
static inline uint64_t expected_start_ns(const struct site_history *lane, int64_t time_ns)
{
	return (int64_t)lane->lane_end_ns > time_ns ? lane->lane_end_ns : (uint64_t)time_ns;
}

struct launch_column {
	struct cursor values;
	uint64_t divisor;
};

/* All zeros is ready for launch_reader_open(); free(sites.items) releases it. */
struct launch_reader {
	uint64_t rows_left;
	struct launch_column columns[ROW_FIELDS];
	ARRAY(struct read_site {
		struct launch launch;
		struct site_history history;
		bool is_unknown; /* of a kind from a later release */
	}) sites;
	uint32_t site, sites_met;
};

/* body is what follows the span of times. False if it is malformed. */
bool launch_reader_open(struct launch_reader *r, struct cursor body);
/* Moves to the next row, and returns its time less that of the one before. */
uint64_t launch_reader_step(struct launch_reader *r);

enum launch_result { LAUNCH_MALFORMED, LAUNCH_UNKNOWN, LAUNCH_READ };

/* The row's launch, with the numbers of its strings but not the strings. */
enum launch_result launch_reader_read(struct launch_reader *r, int64_t time_ns,
				      struct launch *launch);
