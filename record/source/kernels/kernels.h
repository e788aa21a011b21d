/* -K: the launches of all of a run's processes. They come with the labels, whose source calls this.
 */
#pragma once

#include "common/label/protocol.h"
#include "record/source/core/source.h"

struct kernels;

struct kernels *kernels_new(struct source *src);
/* Accepts NULL. */
void kernels_free(struct kernels *k);

void kernels_begin(struct kernels *k);
/* Takes a MESSAGE_LAUNCHES, also in a lead-in. */
void kernels_take(struct kernels *k, const struct message_head *head);
/* Call this after each drain, with how many launches the senders could not deliver. Returns the
 * time before which no more will be put in the log. */
int64_t kernels_drain(struct kernels *k, uint64_t lost, int64_t now_ns);
/* Whether a process that still runs has yet to deliver launches from before the run's end. From
 * the first call, later ones are left out. */
bool kernels_are_awaited(struct kernels *k, int64_t end_ns);
void kernels_end(struct kernels *k, int64_t end_ns);
/* Leaves it ready for another run. */
void kernels_detach(struct kernels *k);
