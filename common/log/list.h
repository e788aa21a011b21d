/* Lists: labels, notes, clock pairs or samples in time order, behind a table of their strings. */
#pragma once

#include "common/log/record.h"

struct list_item {
	int64_t time_ns;
	size_t offset, size;
};

/* Items that wait to be written. All zeros is an empty list. */
struct list {
	ARRAY(struct list_item) items;
	struct bytes bodies;
	struct names strings;
	size_t size; /* about what it will take in a frame */
};

/* Start an item, encode it, then finish it. */
struct item_encoder list_start_item(struct list *l, int64_t time_ns);
void list_finish_item(struct list *l, const struct item_encoder *e);
/* Appends the record's body, and empties the list, which must hold an item. */
void list_encode(struct list *l, struct bytes *out);
void list_free(struct list *l);

/* All zeros is ready for list_open(); free(strings.items) releases it. */
struct list_reader {
	struct cursor items;
	uint64_t items_left;
	ARRAY(const char *) strings;
};

/* body is what follows the span of times. False if it is malformed. */
bool list_open(struct list_reader *l, struct cursor body);
/* Gives the next item, and returns its time less that of the one before. */
int64_t list_read(struct list_reader *l, struct item_decoder *d);
