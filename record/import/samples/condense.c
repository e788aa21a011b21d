#include "record/import/samples/condense.h"

#define MAX_SUMS (1u << 17)
#define MAX_BYTES (16u << 20)
#define RECENT_SETS (1u << 14)
#define GOLDEN_RATIO 0x9e3779b97f4a7c15u /* for hashing by one multiplication */
#define WAYS 2				 /* slots in a set */

enum test_outcome { OUTCOME_NO_TAG, OUTCOME_PASSED, OUTCOME_FAILED };

struct condensed {
	struct number weight;
	uint32_t count;
	size_t tags_at, stack_at; /* in the condenser's tags, and in the key */
};

/*
 * A look-up in `keys` misses the processor's cache four times, which would be most of the time of a
 * line. So a sum is worked on in a slot that holds its key too, until another needs the slot.
 */
struct recent_sum {
	uint8_t key[15], key_size; /* 0 for a key that is too long */
	uint64_t digits;
	uint32_t count, index; /* the count is 0 if the slot is free */
};

/* A tag has few values, and most are short, so their outcomes are remembered. */
static bool passes(struct condenser *c, size_t test, const char *value)
{
	uint64_t key = test + 1;

	for (const char *at = value; *at; at++) {
		if (key >> 56)
			return tag_test_passes(&c->tests->items[test], value);
		key = key << 8 | (uint8_t)*at;
	}

	struct known_outcome *known =
		&c->outcomes[(key * GOLDEN_RATIO >> 40) % COUNT_OF(c->outcomes)];
	if (known->key != key || known->test != test)
		*known = (struct known_outcome){ key, (uint32_t)test,
						 tag_test_passes(&c->tests->items[test], value) };
	return known->passes;
}

/* Returns whether the sample failed a test. */
static bool add_outcomes(struct condenser *c, const struct sample *sample, bool *lacks_tag)
{
	bool failed = false;

	for (size_t i = 0; i < c->tests->count; i++) {
		const struct tag_test *test = &c->tests->items[i];
		const char *value = sample_tag_value(sample, test->key);
		bool fails = value && test->accepted && !passes(c, i, value);

		bytes_add_uint(&c->key, !value	? OUTCOME_NO_TAG
					: fails ? OUTCOME_FAILED
						: OUTCOME_PASSED);
		if (value && !test->accepted)
			bytes_add_text(&c->key, value);
		failed |= fails;
		*lacks_tag |= !value;
	}
	return failed;
}

/* Most texts are empty, and then take one byte and no call. */
static void add_text(struct bytes *key, const char *text)
{
	bytes_add_uint(key, *text != '\0');
	if (*text)
		bytes_add_text(key, text);
}

static const char *read_text(struct cursor *key)
{
	return cursor_uint(key) ? cursor_text(key) : "";
}

static uint64_t address_in_key(const struct stack_frame *frame)
{
	return *frame->function ? 0 : frame->address;
}

static void add_frames(struct bytes *key, const struct sample *sample)
{
	for (size_t i = 0; i < sample->frame_count; i++) {
		const struct stack_frame *frame = &sample->frames[i];

		bytes_add_uint(key, (uint64_t)frame->mapping << 1 | frame->inlined);
		bytes_add_uint(key, address_in_key(frame));
		add_text(key, frame->function);
	}
}

static bool is_tested(const struct condenser *c, const char *key)
{
	for (size_t i = 0; i < c->tests->count; i++)
		if (!strcmp(c->tests->items[i].key, key))
			return true;
	return false;
}

/* Where a tested tag is missing, the others are kept, so that an error can list them. */
static void keep_tags(struct condenser *c, const struct sample *sample, bool keeps_all)
{
	for (size_t i = 0; i < sample->tag_count; i++) {
		if (!keeps_all && !is_tested(c, sample->tags[i].key))
			continue;
		bytes_add_text(&c->tags, sample->tags[i].key);
		bytes_add_text(&c->tags, sample->tags[i].value);
	}
	bytes_add_text(&c->tags, "");
}

/* A key's set goes by its first address alone, which a line gives before its tags. */
static struct recent_sum *slots_for(struct condenser *c, uint64_t address)
{
	if (!c->recent)
		c->recent = xcalloc(RECENT_SETS * WAYS, sizeof(*c->recent));
	return &c->recent[(address * GOLDEN_RATIO >> 40) % RECENT_SETS * WAYS];
}

void condenser_expect(struct condenser *c, uint64_t address)
{
	const struct recent_sum *slots = slots_for(c, address);

	__builtin_prefetch(slots);
	__builtin_prefetch(&slots[WAYS - 1].index);
}

static bool holds_key(const struct recent_sum *slot, const struct bytes *key)
{
	return slot->key_size == key->size && !memcmp(slot->key, key->data, key->size);
}

static void write_back(struct condenser *c, const struct recent_sum *slot)
{
	if (!slot->count)
		return;
	c->sums.items[slot->index].weight.digits = slot->digits;
	c->sums.items[slot->index].count = slot->count;
}

/* The older of the set's two sums makes way. */
static void fill_slot(struct condenser *c, struct recent_sum *slot, size_t index)
{
	write_back(c, &slot[0]);
	write_back(c, &slot[1]);
	/* A long key is never found in a slot, so its sum must not stay in one. */
	slot[1] = slot[0].key_size ? slot[0] : (struct recent_sum){ 0 };
	slot->key_size = c->key.size <= sizeof(slot->key) ? (uint8_t)c->key.size : 0;
	memcpy(slot->key, c->key.data, slot->key_size);
	slot->index = (uint32_t)index;
	slot->digits = c->sums.items[index].weight.digits;
	slot->count = c->sums.items[index].count;
}

void condenser_put(struct condenser *c, const struct sample *sample)
{
	bool lacks_tag = false;

	c->key.size = 0;
	bytes_add_int(&c->key, sample->weight.exp);

	bool failed = add_outcomes(c, sample, &lacks_tag);
	size_t stack_at = c->key.size;
	add_text(&c->key, sample->event);
	/* Only the weight of what the filter will drop is of any interest. */
	if (!failed)
		add_frames(&c->key, sample);

	struct recent_sum *slot =
		slots_for(c, failed || !sample->frame_count ? 0 : address_in_key(sample->frames));
	if (holds_key(&slot[1], &c->key)) {
		slot++;
	} else if (!holds_key(slot, &c->key)) {
		size_t index = names_add_bytes(&c->keys, c->key.data, c->key.size);

		if (index == c->sums.count) {
			*ARRAY_ADD(c->sums) = (struct condensed){ .weight.exp = sample->weight.exp,
								  .tags_at = c->tags.size,
								  .stack_at = stack_at };
			keep_tags(c, sample, lacks_tag);
			c->key_bytes += c->key.size;
		}
		fill_slot(c, slot, index);
	}
	if (slot->digits > UINT64_MAX - sample->weight.digits || slot->count == UINT32_MAX) {
		log_put_sample(c->log, sample);
		return;
	}
	slot->digits += sample->weight.digits;
	slot->count++;
	if (c->sums.count == MAX_SUMS || c->key_bytes + c->tags.size > MAX_BYTES)
		condenser_flush(c);
}

static size_t read_frames(struct cursor *key, struct stack_frame *frames)
{
	size_t count = 0;

	for (; cursor_left(key) && count < LOG_MAX_STACK; count++) {
		uint64_t head = cursor_uint(key);

		frames[count] = (struct stack_frame){ .mapping = (uint32_t)(head >> 1),
						      .inlined = head & 1,
						      .address = cursor_uint(key) };
		frames[count].function = read_text(key);
	}
	return count;
}

static void write_sum(struct condenser *c, size_t index, struct stack_frame *frames)
{
	const struct condensed *sum = &c->sums.items[index];
	const struct name *key = &c->keys.items[index];
	struct cursor stack = cursor_over(key->text + sum->stack_at, key->size - sum->stack_at);
	struct cursor kept = cursor_over(c->tags.data + sum->tags_at, c->tags.size - sum->tags_at);
	struct sample_tag tags[LOG_MAX_SAMPLE_TAGS];
	struct sample sample = { .weight = sum->weight, .tags = tags, .frames = frames };
	char count[NUMBER_TEXT_SIZE];

	number_format(count, number_from_uint(sum->count));
	tags[sample.tag_count++] = (struct sample_tag){ SAMPLE_TAG_COUNT, count };
	for (const char *name;
	     *(name = cursor_text(&kept)) && sample.tag_count < LOG_MAX_SAMPLE_TAGS;)
		tags[sample.tag_count++] = (struct sample_tag){ name, cursor_text(&kept) };
	sample.event = read_text(&stack);
	sample.frame_count = read_frames(&stack, frames);
	log_put_sample(c->log, &sample);
}

void condenser_flush(struct condenser *c)
{
	AUTO_FREE struct stack_frame *frames = xcalloc(LOG_MAX_STACK, sizeof(*frames));

	for (size_t i = 0; c->recent && i < RECENT_SETS * WAYS; i++)
		write_back(c, &c->recent[i]);
	for (size_t i = 0; i < c->sums.count; i++)
		write_sum(c, i, frames);
	names_clear(&c->keys);
	free(c->sums.items);
	free(c->recent);
	free(c->key.data);
	free(c->tags.data);
	*c = (struct condenser){ .tests = c->tests, .log = c->log };
}
