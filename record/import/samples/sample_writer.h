/* What the formats of samples share: one run, one event, and the modules that frames are in. */
#pragma once

#include "common/cli/event_choice.h"
#include "record/import/import.h"
#include "record/import/samples/condense.h"

/* Set `im` and zero the rest. */
struct sample_writer {
	struct import *im;
	bool keeps_lines; /* for a format whose lines are sums already */

	bool is_begun;
	struct names modules;
	struct event_choice event;
	struct condenser condenser;
};

/* The mapping for frames in that file. "" is the program, where the input does not name it. */
uint32_t sample_writer_module(struct sample_writer *s, const char *path);
/* Leaves out the samples of all events but one. No string of the sample may be NULL. */
void sample_writer_put(struct sample_writer *s, const struct sample *sample);
/* Ends the run if rc, the result of reading, is 0; frees the writer; and returns the result. */
int sample_writer_finish(struct sample_writer *s, int rc, struct error *err);

/* Reads a weight: a number that is not negative. */
bool sample_weight_parse(const char *text, size_t size, struct number *weight);
/* Reads up to 16 hex digits, with or without 0x. */
bool sample_address_parse(const char *text, size_t size, uint64_t *address);
