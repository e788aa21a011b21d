/* Sends the tracer's items to the recorder. Any thread may call these, and none calls CUPTI. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/label/launch_items.h"

/* Takes CUPTI's records. `is_last` says that they are from the flush at the process's exit. */
void outbox_send_records(void *const *records, size_t count, bool is_last);
/* These two return whether the recorder got it. A status gets the losses so far. */
bool outbox_send_device(const struct device_item *device);
bool outbox_send_status(enum tracer_state state, const struct status_item *status,
			const char *text);
void outbox_count_loss(enum tracer_loss loss, uint64_t count);
/* Whether CUPTI has delivered any launch. */
bool outbox_has_launches(void);
