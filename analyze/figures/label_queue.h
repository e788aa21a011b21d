/* Labels wait here until the readings around them are settled. */
#ifndef ANALYZE_FIGURES_LABEL_QUEUE_H
#define ANALYZE_FIGURES_LABEL_QUEUE_H

#include "common/base/spool.h"
#include "common/log/model.h"

/* All zeros is empty. */
struct label_queue {
	struct spool later;
	struct bytes first, scratch;
	bool first_given;
};

/* The track is not kept. */
int label_queue_add(struct label_queue *q, const struct label *label, struct error *err);
/* Takes the oldest if it is no later than until_ns; its name is good until the next call. Returns
 * 1, 0 or -1. */
int label_queue_next(struct label_queue *q, int64_t until_ns, struct label *label,
		     struct error *err);
/* Leaves it empty. */
void label_queue_clear(struct label_queue *q);

#endif
