/* The records inside frames. Each encoder stands beside its decoder; a bad one sets c->bad. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/intern.h"
#include "common/log/model.h"

/* A reader skips an even type that it does not know, and must refuse an odd one. */
enum record_type {
	/* In definitions frames. */
	RECORD_RUN = 1,
	RECORD_ATTRIBUTE = 2,
	RECORD_STREAM = 3,
	RECORD_STATE = 5,
	RECORD_MAPPING = 4,
	RECORD_HAS_PHASES = 6,
	RECORD_LAUNCH_TEXT = 10,
	RECORD_LAUNCH_DEVICE = 12,
	/* In data frames. The first six start with the span of their times. */
	RECORD_BLOCK = 33,
	RECORD_LABELS = 32,
	RECORD_NOTES = 34,
	RECORD_CLOCKS = 36,
	RECORD_SAMPLES = 38,
	RECORD_LAUNCHES = 48,
	RECORD_LATEST_PHASE = 40,
	RECORD_WATERMARK = 42,
	RECORD_END = 44,
	RECORD_EXTENT = 50,
};

/* Switches on a record's type have no default case, so a new type is a compiler error in each. */
#define CASE_DEFINITION_RECORDS    \
	case RECORD_RUN:           \
	case RECORD_ATTRIBUTE:     \
	case RECORD_STREAM:        \
	case RECORD_STATE:         \
	case RECORD_MAPPING:       \
	case RECORD_LAUNCH_TEXT:   \
	case RECORD_LAUNCH_DEVICE: \
	case RECORD_HAS_PHASES
#define CASE_DATA_RECORDS         \
	case RECORD_BLOCK:        \
	case RECORD_LABELS:       \
	case RECORD_NOTES:        \
	case RECORD_CLOCKS:       \
	case RECORD_SAMPLES:      \
	case RECORD_LAUNCHES:     \
	case RECORD_LATEST_PHASE: \
	case RECORD_WATERMARK:    \
	case RECORD_EXTENT:       \
	case RECORD_END

/* A number too large for the enum must not be cut down to a type that we know. */
static inline enum record_type record_type_of(uint64_t number)
{
	return (enum record_type)(number > INT8_MAX ? 0 : number);
}

/* A limit with its number, for a message. */
#define LIMIT_TEXT(most, what) LIMIT_NUMBER(most) " " what
#define LIMIT_NUMBER(most) #most

#define MAX_DEFINITION_BYTES (64u << 20) /* of one run */

void record_add(struct bytes *to, enum record_type type, const struct bytes *body);

void encode_number(struct bytes *b, struct number n);
struct number decode_number(struct cursor *c);
int64_t decode_time(struct cursor *c);

/* Decoded strings point into the cursor's bytes. */
void encode_attribute(struct bytes *b, const struct attribute *a);
/* False for a kind from a later version, which is to be skipped. */
bool decode_attribute(struct cursor *c, struct attribute *a);
void encode_stream(struct bytes *b, const struct stream *s);
void decode_stream(struct cursor *c, struct stream *s);
void encode_mapping(struct bytes *b, const struct mapping *m);
void decode_mapping(struct cursor *c, struct mapping *m);
void encode_clocks(struct bytes *b, const struct clock_pair *pair);
void decode_clocks(struct cursor *c, struct clock_pair *pair);

/* Labels, notes and samples go in lists, and name their strings by number in the list's table. */
struct item_encoder {
	struct bytes *out;
	struct names *strings;
	size_t new_string_bytes;
};

struct item_decoder {
	struct cursor item;
	const char *const *strings;
	size_t string_count;
	const char *limit; /* if the item is bad for passing one, as in "256 tags on a sample" */
};

struct sample_storage {
	ARRAY(struct sample_tag) tags;
	ARRAY(struct stack_frame) frames;
};

void encode_label(struct item_encoder *e, const struct label *label);
/* False for a kind from a later version, which is to be skipped. */
bool decode_label(struct item_decoder *d, struct label *label);
void encode_note(struct item_encoder *e, const struct note *note);
void decode_note(struct item_decoder *d, struct note *note);
void encode_sample(struct item_encoder *e, const struct sample *sample);
void decode_sample(struct item_decoder *d, struct sample *sample, struct sample_storage *storage);
