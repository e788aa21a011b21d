/* When each stream lost readings in a run, so that the figures of those times can say so. */
#pragma once

#include "common/base/alloc.h"
#include "common/log/notes.h"
#include "common/log/readings.h"

struct loss {
	int64_t from_ns, to_ns;
};

struct stream_losses {
	int64_t last_ns;	  /* of its latest reading */
	ARRAY(struct loss) spans; /* in time order */
};

/* All zeros is empty. */
struct losses {
	bool of_labels;
	ARRAY(struct stream_losses) streams;
};

void losses_read(struct losses *l, const struct readings *r);
bool losses_touch(const struct losses *l, uint32_t stream, int64_t from_ns, int64_t to_ns);
void losses_free(struct losses *l);
/* For output that has no place for the log's notes: gives each as a warning. */
void warn_of_notes(const struct notes *notes);
