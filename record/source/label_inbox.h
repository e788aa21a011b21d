/* The recorder's end of common/label/protocol.h: its socket, and each run's lanes and pipe. */
#pragma once

#include "record/source/label_message.h"

struct label_inbox;

/* Returns NULL with errno. */
struct label_inbox *label_inbox_open(const struct inbox_handlers *handlers);
void label_inbox_close(struct label_inbox *inbox);
/* The value of LABEL_VARIABLE, which the caller frees. */
char *label_inbox_address(const struct label_inbox *inbox);
/* Readable when a drain cannot wait. */
int label_inbox_fd(const struct label_inbox *inbox);

/* Answers hellos and takes the messages that have come. now_ns is from before the call. */
struct inbox_news label_inbox_drain(struct label_inbox *inbox, int64_t now_ns);
/* Processes that outlive the run send no more. */
void label_inbox_end_run(struct label_inbox *inbox);
