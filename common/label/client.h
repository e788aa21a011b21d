/*
 * Sends labels to the recorder that this process descends from, and does nothing if there is none.
 * Any thread may call it. It needs only libc, takes no lock, raises no signal, and leaves errno
 * alone.
 */
#pragma once

#include "common/label/protocol.h"

struct label_request {
	enum message_kind kind;
	const char *name;
	const char *text;	 /* a tag's value */
	double value;		 /* a count's, a level's or a result's */
	unsigned trouble;	 /* to note, beside what the client finds */
	uint32_t track, process; /* 0 for the caller's thread and process */
};

/* Returns 0, also with no recorder; or the errno for why the recorder did not get it. */
int label_send(const struct label_request *request);
/* Quicker, for a label that is kept as a message with no words: its kind and texts are set, and a
 * track of 0 becomes the caller's. */
void label_send_ready(struct message_head *head);
/* As label_send(), for a whole MESSAGE_LAUNCHES, whose time and process it fills in. A failure is
 * counted as the loss of `launch_count` launches. */
int label_send_launches(struct message_head *head, uint64_t launch_count);
/* What to add to CLOCK_MONOTONIC to get the recorder's, once something has been sent. */
int64_t label_clock_offset_ns(void);

/* Forgets the recorder, so that the next label looks in the environment again. */
void label_client_reset(void);

/* Set once it is known that nobody listens, so that a caller can spare even the call. */
extern atomic_bool label_client_is_off;

static inline void label_send_named(enum message_kind kind, const char *name, double value)
{
	if (!atomic_load_explicit(&label_client_is_off, memory_order_relaxed))
		label_send(&(struct label_request){ .kind = kind, .name = name, .value = value });
}
