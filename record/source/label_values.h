/* The counts, levels, results and tags that programs send. A name may end in a unit: "read [B]". */
#pragma once

#include "common/base/intern.h"
#include "record/source/core/source_api.h"

struct value_streams {
	struct names names;
	ARRAY(struct value_stream) list;
};

struct kept_attributes {
	struct names keys;
	ARRAY(struct kept_attribute) items;
};

/* Set `src`, and zero the rest. */
struct label_values {
	struct source *src;
	struct value_streams counts, levels;
	struct kept_attributes results, tags;
	bool has_lost;
};

void label_values_count(struct label_values *v, int64_t time_ns, const char *name, double amount);
void label_values_level(struct label_values *v, int64_t time_ns, const char *name, double value);
void label_values_result(struct label_values *v, const char *name, double value);
void label_values_tag(struct label_values *v, const char *key, const char *text);
/* Marks each of this run's counts, levels and results, and the streams that are still to come. */
void label_values_mark_loss(struct label_values *v, int64_t time_ns);

/* Writes the results and tags that have changed, if they are due, and the counts that were held
 * while the output was stalled. */
void label_values_flush(struct label_values *v, int64_t now_ns);
/* Writes all that is left, and forgets the results, since the next log starts with none. */
void label_values_end_log(struct label_values *v);
void label_values_end_run(struct label_values *v);
void label_values_free(struct label_values *v);
