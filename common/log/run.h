/* What a reader knows of the run that it is in. It may be ahead of the events given so far. */
#pragma once

#include "common/base/intern.h"
#include "common/log/model.h"

struct log_run {
	int number;		       /* from 1 */
	int64_t wall_ns, monotonic_ns; /* at time zero; 0 if unknown */
	bool has_phases;
	bool is_merged;
	bool damaged;
	bool is_unfinished; /* it is still being recorded; known at its end */
	/* The arrays move as they grow, but streams, mappings and state names stay in place. */
	ARRAY(struct attribute) attributes;	    /* the latest of each */
	struct names attribute_keys;		    /* kind and key, numbered as `attributes` is */
	ARRAY(const struct stream *) streams;	    /* each is the start of a struct run_stream */
	ARRAY(const struct mapping *) mappings;	    /* mapping n is items[n - 1] */
	ARRAY(char *) launch_texts;		    /* by number; empty if there are no launches */
	ARRAY(struct launch_device) launch_devices; /* empty unless launches were looked for */
};

struct run_stream {
	struct stream definition;
	ARRAY(char *) states;
	uint32_t losses_seen;
	int64_t wanted_from_ns; /* see struct log_event */
	uint8_t encoded[];	/* holds the definition's strings */
};

static inline struct run_stream *run_stream(const struct log_run *run, size_t id)
{
	return (struct run_stream *)run->streams.items[id];
}

/* Earlier readings may be skipped. After damage none is, so that what was lost can be told. */
static inline int64_t run_wanted_from_ns(const struct log_run *run, size_t id)
{
	return run->damaged || id >= run->streams.count ? 0 : run_stream(run, id)->wanted_from_ns;
}

/* Copies the attribute, in place of an earlier one of its kind and key. Returns its index. */
size_t run_set_attribute(struct log_run *run, struct attribute attribute);
/* These give NULL if the run has no such attribute. */
const struct attribute *run_attribute(const struct log_run *run, enum attribute_kind kind,
				      const char *key);
const char *run_tag(const struct log_run *run, const char *key);
const char *run_info(const struct log_run *run, const char *key);
/* The caveat that arose during the run for the stream or result of this name, or NULL. */
const char *run_caveat(const struct log_run *run, const char *name);
/* The name of a state by its number, which must have come with a reading. */
const char *run_state_name(const struct log_run *run, uint32_t stream, size_t state);
