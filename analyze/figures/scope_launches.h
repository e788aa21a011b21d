/* Where a scope's figures of launches are not simply those of the time that it covers. */
#pragma once

#include "common/value/accumulator.h"
#include "common/value/launch_streams.h"

/* The launches that belong to one range, in all its visits. All zeros is none. */
struct scope_launches {
	ARRAY(struct device_launches) devices;
	uint64_t latest; /* the number of the last one added */
};

/* A launch counts once, though visits may be nested. `number` is not 0, and differs for each. */
void scope_launches_add(struct scope_launches *s, const struct launch *launch, uint64_t number);
/* Other threads' calls may fall in a range's time. This puts its own in their place in a tally. */
void scope_launches_set_tally(const struct scope_launches *s, const struct launch_stream *stream,
			      struct tally *t);
/* For a stream that comes late: adds the time that the scope has lasted so far. */
void tally_add_idle_time(struct tally *t, const struct launch_stream *stream, int64_t length_ns);
