/*
 * Adds up the samples of one stack that some tests cannot tell apart, so that gpusymdiff is sent a
 * sum for each address and not every line. A sum has no time, and the tags of its first sample.
 */
#pragma once

#include "common/base/bytes.h"
#include "common/base/intern.h"
#include "common/log/writer.h"
#include "common/run/tag_test.h"

struct known_outcome {
	uint64_t key;
	uint32_t test;
	bool passes;
};

/* Set the first two members and zero the rest. A test that is a bare key tells all values apart. */
struct condenser {
	const struct tag_tests *tests;
	struct log_writer *log;

	struct names keys;
	ARRAY(struct condensed) sums; /* one for each key */
	struct recent_sum *recent;
	struct known_outcome outcomes[256];
	struct bytes key, tags;
	size_t key_bytes;
};

/* A hint that a sample at this address is about to come. */
void condenser_expect(struct condenser *c, uint64_t address);
/* No string of the sample may be NULL. */
void condenser_put(struct condenser *c, const struct sample *sample);
/* Writes what waits, and frees the condenser's memory. */
void condenser_flush(struct condenser *c);
