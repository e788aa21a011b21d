#include "record/source/label_values.h"

#include <math.h>

#include "common/log/keys.h"

#define MAX_NAMES 1024 /* of counts, of levels, of results, and of tags */
/* Every value that is written stays among the run's definitions. So after its first few, a key's
 * writes grow further apart, to about a hundred in a day. The last value is written at the end. */
#define PROMPT_WRITES 16
#define PROMPT_PAUSE_NS (250 * NS_PER_MS)
#define PAUSE_SHARE_OF_RUN 8

struct value_stream {
	int id;
	bool is_in_run;
	/* While the output is stalled, a count's amounts are added up here and not dropped. A
	 * level's readings are dropped, and only the mark of that is held. */
	bool is_held;
	double held_sum;
	int64_t held_ns;
};

struct kept_attribute {
	char *text;
	double value;
	bool has_changed;
	bool may_be_stale; /* values were lost since it was set */
	unsigned writes;
	int64_t next_write_ns;
};

/* The length of "NAME" in "NAME [UNIT]". The caller frees *unit. */
static size_t split_unit(const char *text, char **unit)
{
	const char *bracket = strrchr(text, '[');
	size_t length = strlen(text);

	if (!bracket || bracket - text < 2 || bracket[-1] != ' ' || text[length - 1] != ']') {
		*unit = xstrdup("");
		return length;
	}
	*unit = xstrndup(bracket + 1, strlen(bracket) - 2);
	return (size_t)(bracket - 1 - text);
}

static struct number exact_number(double value)
{
	/* Whole numbers are the usual case, and need no search for their shortest decimal. */
	if (fabs(value) < 0x1p63 && value == (double)(int64_t)value)
		return number_from_int((int64_t)value);
	return number_from_double(value);
}

/* The name's number, or NAMES_NONE if it is one too many. */
static size_t admit_name(struct source *src, struct names *names, const char *name, size_t length,
			 const char *what)
{
	if (names->count < MAX_NAMES)
		return names_add_bytes(names, name, length);

	size_t index = names_find_bytes(names, name, length);
	if (index == NAMES_NONE)
		source_warn(src, "%s past the limit of %d names were left out", what, MAX_NAMES);
	return index;
}

static int add_stream(struct source *src, const char *text, enum stream_kind kind)
{
	char *unit;
	int length = (int)split_unit(text, &unit);
	char *name = xstrndup(text, (size_t)length);

	/* It must not be added to another stream, or to a count in another unit. */
	for (int number = 2; source_name_is_taken(src, name); number++) {
		free(name);
		name = xasprintf("%.*s#%d", length, text, number);
	}

	/* A program reports a level when it likes, so no time between two readings is a gap. */
	unsigned flags = kind == KIND_LEVEL ? STREAM_UNBROKEN : STREAM_INSTANT;
	const struct stream stream = {
		.name = name, .unit = unit, .kind = kind, .flags = flags | STREAM_OF_PROCESS
	};
	int id = source_add_stream(src, &stream, OFFER_ALWAYS);

	free(name);
	free(unit);
	return id;
}

static void put_loss(struct source *src, const struct value_stream *stream, int64_t time_ns)
{
	source_put(src, stream->id,
		   &(struct reading){
			   .time_ns = time_ns, .missing = MISSING_FAILED, .after_loss = true });
}

/* The stream that a value goes to, or NULL if the value is left out. */
static struct value_stream *admit_value(struct label_values *v, enum stream_kind kind,
					int64_t time_ns, const char *name, double value)
{
	bool is_level = kind == KIND_LEVEL;
	struct value_streams *streams = is_level ? &v->levels : &v->counts;
	size_t index = admit_name(v->src, &streams->names, name, strlen(name),
				  is_level ? "levels" : "counts");

	if (index == NAMES_NONE)
		return NULL;
	if (index == streams->list.count)
		ARRAY_ADD(streams->list)->id = add_stream(v->src, name, kind);

	struct value_stream *stream = &streams->list.items[index];
	/* Its first values may be among those that were lost. */
	if (!stream->is_in_run && v->has_lost)
		put_loss(v->src, stream, time_ns);
	stream->is_in_run = true;
	if (isfinite(value))
		return stream;
	source_put_missing(v->src, stream->id, time_ns, MISSING_UNKNOWN);
	source_warn(v->src, "the %s '%s' was given %s that is not a finite number",
		    is_level ? "level" : "count", name, is_level ? "a value" : "an amount");
	return NULL;
}

static bool output_is_stalled(const struct label_values *v)
{
	return v->src->slot->set->backpressure.is_stalled;
}

/* The total is whole, but not its spread over the time before, which the flag says. */
static void release_held(struct label_values *v, struct value_stream *count)
{
	if (!count->is_held || output_is_stalled(v))
		return;
	source_put(v->src, count->id,
		   &(struct reading){ .time_ns = count->held_ns,
				      .value = exact_number(count->held_sum),
				      .after_loss = true });
	count->is_held = false;
	count->held_sum = 0;
}

void label_values_count(struct label_values *v, int64_t time_ns, const char *name, double amount)
{
	struct value_stream *count = admit_value(v, KIND_AMOUNT, time_ns, name, amount);

	if (!count)
		return;
	if (output_is_stalled(v)) {
		count->is_held = true;
		count->held_sum += amount;
		count->held_ns = time_ns;
		return;
	}
	release_held(v, count);
	source_put_value(v->src, count->id, time_ns, exact_number(amount));
}

void label_values_level(struct label_values *v, int64_t time_ns, const char *name, double value)
{
	struct value_stream *level = admit_value(v, KIND_LEVEL, time_ns, name, value);

	if (!level)
		return;
	source_put_value(v->src, level->id, time_ns, exact_number(value));
	level->is_held = output_is_stalled(v);
	level->held_ns = time_ns;
}

/* The log marks a stall on each stream's next reading, and a level may never have one. */
static void release_mark(struct label_values *v, struct value_stream *level)
{
	if (!level->is_held || output_is_stalled(v))
		return;
	put_loss(v->src, level, level->held_ns);
	level->is_held = false;
}

static void mark_loss(struct source *src, const struct value_streams *streams, int64_t time_ns)
{
	for (size_t i = 0; i < streams->list.count; i++)
		if (streams->list.items[i].is_in_run)
			put_loss(src, &streams->list.items[i], time_ns);
}

void label_values_mark_loss(struct label_values *v, int64_t time_ns)
{
	v->has_lost = true;
	mark_loss(v->src, &v->counts, time_ns);
	mark_loss(v->src, &v->levels, time_ns);
	for (size_t i = 0; i < v->results.items.count; i++)
		v->results.items.items[i].may_be_stale = true;
}

static void keep(struct source *src, struct kept_attributes *kept, const char *key,
		 size_t key_length, const char *text, double value)
{
	size_t index = admit_name(src, &kept->keys, key, key_length, "results or tags");

	if (index == NAMES_NONE)
		return;
	if (index == kept->items.count)
		*ARRAY_ADD(kept->items) = (struct kept_attribute){ 0 };

	struct kept_attribute *item = &kept->items.items[index];
	if (!item->text || strcmp(item->text, text) != 0) {
		free(item->text);
		item->text = xstrdup(text);
		item->has_changed = true;
	}
	item->has_changed |= item->value != value;
	item->value = value;
	item->may_be_stale = false;
}

static bool is_recorders_result(const char *name, size_t length)
{
	static const char *const own[] = { RESULT_WALL, RESULT_CPU, RESULT_MAX_RSS };

	for (size_t i = 0; i < COUNT_OF(own); i++)
		if (strlen(own[i]) == length && !memcmp(own[i], name, length))
			return true;
	return false;
}

void label_values_result(struct label_values *v, const char *name, double value)
{
	char *unit;
	size_t length = split_unit(name, &unit);

	if (is_recorders_result(name, length))
		source_warn(v->src, "the result '%s' was left out, as that name is the recorder's",
			    name);
	else if (!isfinite(value))
		source_warn(v->src,
			    "the result '%s' was set to NaN or infinity, which was left out; any "
			    "value shown is from another call",
			    name);
	else
		keep(v->src, &v->results, name, length, unit, value);
	free(unit);
}

void label_values_tag(struct label_values *v, const char *key, const char *text)
{
	keep(v->src, &v->tags, key, strlen(key), text, 0);
}

static void flush_kept(struct source *src, struct kept_attributes *kept, enum attribute_kind kind,
		       int64_t now_ns)
{
	for (size_t i = 0; i < kept->items.count; i++) {
		struct kept_attribute *item = &kept->items.items[i];

		if (!item->has_changed || now_ns < item->next_write_ns)
			continue;
		log_set_attribute(src->run->log,
				  &(struct attribute){ kind, kept->keys.items[i].text, item->text,
						       exact_number(item->value) });
		item->has_changed = false;
		if (now_ns == INT64_MAX)
			continue;
		item->next_write_ns = now_ns + PROMPT_PAUSE_NS;
		if (++item->writes >= PROMPT_WRITES)
			item->next_write_ns += now_ns / PAUSE_SHARE_OF_RUN;
	}
}

void label_values_flush(struct label_values *v, int64_t now_ns)
{
	for (size_t i = 0; i < v->counts.list.count; i++)
		release_held(v, &v->counts.list.items[i]);
	for (size_t i = 0; i < v->levels.list.count; i++)
		release_mark(v, &v->levels.list.items[i]);
	flush_kept(v->src, &v->tags, ATTRIBUTE_TAG, now_ns);
	flush_kept(v->src, &v->results, ATTRIBUTE_RESULT, now_ns);
}

static void clear_kept(struct kept_attributes *kept)
{
	for (size_t i = 0; i < kept->items.count; i++)
		free(kept->items.items[i].text);
	free(kept->items.items);
	names_clear(&kept->keys);
	*kept = (struct kept_attributes){ 0 };
}

void label_values_end_log(struct label_values *v)
{
	label_values_flush(v, INT64_MAX);
	for (size_t i = 0; i < v->results.items.count; i++) {
		AUTO_FREE char *key =
			xasprintf("%s" INFO_NOTE_SUFFIX, v->results.keys.items[i].text);

		if (v->results.items.items[i].may_be_stale)
			log_set_info(v->src->run->log, key, "a later value may have been lost");
	}
	clear_kept(&v->results);
	v->has_lost = false;
}

static void leave_run(struct value_streams *streams)
{
	for (size_t i = 0; i < streams->list.count; i++)
		streams->list.items[i] = (struct value_stream){ .id = streams->list.items[i].id };
}

void label_values_end_run(struct label_values *v)
{
	leave_run(&v->counts);
	leave_run(&v->levels);
	clear_kept(&v->results);
	clear_kept(&v->tags);
	v->has_lost = false;
}

void label_values_free(struct label_values *v)
{
	label_values_end_run(v);
	names_clear(&v->counts.names);
	names_clear(&v->levels.names);
	free(v->counts.list.items);
	free(v->levels.list.items);
}
