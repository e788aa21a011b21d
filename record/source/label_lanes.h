/* The recorder's end of the lanes of common/label/protocol.h, for one run. */
#pragma once

#include "record/source/label_message.h"

struct label_lanes;

/* The memory takes the place of the open descriptor `fd`. Returns NULL with errno. */
struct label_lanes *label_lanes_open(const struct inbox_handlers *handlers, uint64_t id, int fd);
/* Processes that outlive the run send no more. Accepts NULL. */
void label_lanes_close(struct label_lanes *lanes);
/* Whether any process has linked to them. */
bool label_lanes_are_used(const struct label_lanes *lanes);
/* Takes the messages from before now_ns, in order of time, and adds to the news. now_ns is from
 * before the call. */
void label_lanes_drain(struct label_lanes *lanes, int64_t now_ns, struct inbox_news *news);
