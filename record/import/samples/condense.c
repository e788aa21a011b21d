#include "record/import/samples/condense.h"

#define MAX_SUMS (1u << 17)
#define MAX_BYTES (16u << 20)

enum test_outcome { OUTCOME_NO_TAG, OUTCOME_PASSED, OUTCOME_FAILED };

struct condensed {
	struct number weight;
	uint64_t count;
	size_t tags_at, stack_at; /* in the condenser's tags, and in the key */
};

/* Returns whether the sample failed a test. */
static bool add_outcomes(struct condenser *c, const struct sample *sample, bool *lacks_tag)
{
	bool failed = false;

	for (size_t i = 0; i < c->tests->count; i++) {
		const struct tag_test *test = &c->tests->items[i];
		const char *value = sample_tag_value(sample, test->key);
		bool fails = value && test->accepted && !tag_test_passes(test, value);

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

static void add_frames(struct bytes *key, const struct sample *sample)
{
	for (size_t i = 0; i < sample->frame_count; i++) {
		const struct stack_frame *frame = &sample->frames[i];

		bytes_add_uint(key, (uint64_t)frame->mapping << 1 | frame->inlined);
		bytes_add_uint(key, *frame->function ? 0 : frame->address);
		bytes_add_text(key, frame->function);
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

void condenser_put(struct condenser *c, const struct sample *sample)
{
	bool lacks_tag = false;

	c->key.size = 0;
	bytes_add_int(&c->key, sample->weight.exp);

	bool failed = add_outcomes(c, sample, &lacks_tag);
	size_t stack_at = c->key.size;
	bytes_add_text(&c->key, sample->event);
	/* Only the weight of what the filter will drop is of any interest. */
	if (!failed)
		add_frames(&c->key, sample);

	size_t index = names_add_bytes(&c->keys, c->key.data, c->key.size);
	if (index < c->sums.count) {
		struct condensed *sum = &c->sums.items[index];

		if (sum->weight.digits > UINT64_MAX - sample->weight.digits) {
			log_put_sample(c->log, sample);
			return;
		}
		sum->weight.digits += sample->weight.digits;
		sum->count++;
		return;
	}
	*ARRAY_ADD(c->sums) = (struct condensed){ sample->weight, 1, c->tags.size, stack_at };
	keep_tags(c, sample, lacks_tag);
	c->key_bytes += c->key.size;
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
		frames[count].function = cursor_text(key);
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
	sample.event = cursor_text(&stack);
	sample.frame_count = read_frames(&stack, frames);
	log_put_sample(c->log, &sample);
}

void condenser_flush(struct condenser *c)
{
	AUTO_FREE struct stack_frame *frames = xcalloc(LOG_MAX_STACK, sizeof(*frames));

	for (size_t i = 0; i < c->sums.count; i++)
		write_sum(c, i, frames);
	names_clear(&c->keys);
	free(c->sums.items);
	free(c->key.data);
	free(c->tags.data);
	*c = (struct condenser){ .tests = c->tests, .log = c->log };
}
