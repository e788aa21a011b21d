#include "common/log/record.h"

void record_add(struct bytes *to, enum record_type type, const struct bytes *body)
{
	bytes_add_uint(to, type);
	bytes_add_sized(to, body->data, body->size);
}

void encode_number(struct bytes *b, struct number n)
{
	bytes_add_uint(b, zigzag(n.exp) << 1 | n.negative);
	bytes_add_uint(b, n.digits);
}

struct number decode_number(struct cursor *c)
{
	uint64_t head = cursor_bounded(c, zigzag(NUMBER_MAX_EXP) << 1 | 1);
	uint64_t digits = cursor_uint(c);

	return (struct number){ digits, (int16_t)unzigzag(head >> 1), (head & 1) && digits };
}

int64_t decode_time(struct cursor *c)
{
	return (int64_t)cursor_bounded(c, LOG_MAX_TIME_NS);
}

void encode_attribute(struct bytes *b, const struct attribute *a)
{
	bytes_add_uint(b, a->kind);
	bytes_add_text(b, a->key);
	bytes_add_text(b, a->text);
	encode_number(b, a->value);
}

bool decode_attribute(struct cursor *c, struct attribute *a)
{
	uint64_t kind = cursor_uint(c);

	if (kind > ATTRIBUTE_RESULT)
		return false;
	a->kind = (enum attribute_kind)kind;
	a->key = cursor_text(c);
	a->text = cursor_text(c);
	a->value = decode_number(c);
	return true;
}

void encode_stream(struct bytes *b, const struct stream *s)
{
	bytes_add_text(b, s->name);
	bytes_add_text(b, s->alias);
	bytes_add_text(b, s->unit);
	bytes_add_text(b, s->caveat);
	bytes_add_uint(b, s->kind);
	bytes_add_uint(b, s->form);
	bytes_add_uint(b, s->flags);
	encode_number(b, s->scale.digits ? s->scale : number_from_uint(1));
	encode_number(b, s->wrap);
	bytes_add_uint(b, (uint64_t)s->period_ns);
	bytes_add_uint(b, (uint64_t)s->update_ns);
}

void decode_stream(struct cursor *c, struct stream *s)
{
	s->name = cursor_text(c);
	s->alias = cursor_text(c);
	s->unit = cursor_text(c);
	s->caveat = cursor_text(c);
	s->kind = (enum stream_kind)cursor_bounded(c, KIND_STATE);
	s->form = (enum counter_form)cursor_bounded(c,
						    s->kind == KIND_COUNTER ? FORM_MULTIPLEXED : 0);
	s->flags = (unsigned)cursor_uint(c);
	s->scale = decode_number(c);
	s->wrap = decode_number(c);
	s->period_ns = decode_time(c);
	s->update_ns = decode_time(c);
}

void encode_mapping(struct bytes *b, const struct mapping *m)
{
	bytes_add_text(b, m->path);
	bytes_add_text(b, m->build_id);
	bytes_add_uint(b, m->start);
	bytes_add_uint(b, m->size);
	bytes_add_uint(b, m->file_offset);
	bytes_add_uint(b, m->is_main);
}

void decode_mapping(struct cursor *c, struct mapping *m)
{
	m->path = cursor_text(c);
	m->build_id = cursor_text(c);
	m->start = cursor_uint(c);
	m->size = cursor_uint(c);
	m->file_offset = cursor_uint(c);
	m->is_main = cursor_uint(c) & 1;
}

/* A clock so large that adding a run's time could overflow counts as unknown. */
static int64_t usable_clock(int64_t ns)
{
	return ns < INT64_MAX - LOG_MAX_TIME_NS && ns > LOG_MAX_TIME_NS - INT64_MAX ? ns : 0;
}

void encode_clocks(struct bytes *b, const struct clock_pair *pair)
{
	bytes_add_int(b, usable_clock(pair->wall_ns));
	bytes_add_int(b, usable_clock(pair->monotonic_ns));
}

void decode_clocks(struct cursor *c, struct clock_pair *pair)
{
	pair->wall_ns = usable_clock(cursor_int(c));
	pair->monotonic_ns = usable_clock(cursor_int(c));
}

static void encode_string(struct item_encoder *e, const char *text)
{
	if (!text || !*text) {
		bytes_add_uint(e->out, 0);
		return;
	}

	size_t known = e->strings->count, index = names_add(e->strings, text);
	if (index == known)
		e->new_string_bytes += e->strings->items[index].size + 1;
	bytes_add_uint(e->out, index + 1);
}

static const char *decode_string(struct item_decoder *d)
{
	uint64_t index = cursor_bounded(&d->item, d->string_count);

	return index ? d->strings[index - 1] : "";
}

#define LABEL_IS_OFF_MAIN 1

void encode_label(struct item_encoder *e, const struct label *label)
{
	bytes_add_uint(e->out, label->kind);
	encode_string(e, label->name);
	encode_string(e, label->track);
	if (label->process || label->is_off_main)
		bytes_add_uint(e->out, label->process);
	if (label->is_off_main)
		bytes_add_uint(e->out, LABEL_IS_OFF_MAIN);
}

bool decode_label(struct item_decoder *d, struct label *label)
{
	uint64_t kind = cursor_uint(&d->item);

	if (kind > LABEL_LOST)
		return false;
	label->kind = (enum label_kind)kind;
	label->name = decode_string(d);
	label->track = decode_string(d);
	label->process = cursor_left(&d->item) ? (uint32_t)cursor_uint(&d->item) : 0;
	label->is_off_main = cursor_left(&d->item) && cursor_uint(&d->item) & LABEL_IS_OFF_MAIN;
	return true;
}

void encode_note(struct item_encoder *e, const struct note *note)
{
	bytes_add_uint(e->out, note->kind);
	bytes_add_uint(e->out, note->count);
	encode_string(e, note->text);
}

void decode_note(struct item_decoder *d, struct note *note)
{
	uint64_t kind = cursor_uint(&d->item);

	note->kind = kind > NOTE_LOST_LAUNCHES ? NOTE_WARNING : (enum note_kind)kind;
	note->count = cursor_uint(&d->item);
	note->text = decode_string(d);
}

enum { FRAME_IS_NAMED = 1, FRAME_IS_INLINED = 2 };

static void encode_stack_frame(struct item_encoder *e, const struct stack_frame *f)
{
	bool named = (f->function && *f->function) || (f->file && *f->file) || f->line;

	bytes_add_uint(e->out, (named ? FRAME_IS_NAMED : 0) | (f->inlined ? FRAME_IS_INLINED : 0));
	bytes_add_uint(e->out, f->mapping);
	bytes_add_uint(e->out, f->address);
	if (!named)
		return;
	encode_string(e, f->function);
	encode_string(e, f->file);
	bytes_add_uint(e->out, f->line);
}

static void decode_stack_frame(struct item_decoder *d, struct stack_frame *f)
{
	uint64_t flags = cursor_uint(&d->item);

	*f = (struct stack_frame){ .function = "",
				   .file = "",
				   .inlined = flags & FRAME_IS_INLINED };
	f->mapping = (uint32_t)cursor_bounded(&d->item, UINT32_MAX);
	f->address = cursor_uint(&d->item);
	if (!(flags & FRAME_IS_NAMED))
		return;
	f->function = decode_string(d);
	f->file = decode_string(d);
	f->line = (uint32_t)cursor_bounded(&d->item, UINT32_MAX);
}

void encode_sample(struct item_encoder *e, const struct sample *sample)
{
	encode_number(e->out, sample->weight);
	encode_string(e, sample->event);
	bytes_add_uint(e->out, sample->pid);
	bytes_add_uint(e->out, sample->tid);
	bytes_add_uint(e->out, sample->tag_count);
	for (size_t i = 0; i < sample->tag_count; i++) {
		encode_string(e, sample->tags[i].key);
		encode_string(e, sample->tags[i].value);
	}
	bytes_add_uint(e->out, sample->frame_count);
	for (size_t i = 0; i < sample->frame_count; i++)
		encode_stack_frame(e, &sample->frames[i]);
}

static size_t decode_count(struct item_decoder *d, size_t most, const char *limit)
{
	uint64_t count = cursor_uint(&d->item);

	if (count <= most)
		return count;
	d->limit = d->item.bad ? d->limit : limit;
	d->item.bad = true;
	return 0;
}

void decode_sample(struct item_decoder *d, struct sample *sample, struct sample_storage *storage)
{
	sample->weight = decode_number(&d->item);
	sample->event = decode_string(d);
	sample->pid = (uint32_t)cursor_bounded(&d->item, UINT32_MAX);
	sample->tid = (uint32_t)cursor_bounded(&d->item, UINT32_MAX);

	sample->tag_count = decode_count(d, LOG_MAX_SAMPLE_TAGS,
					 LIMIT_TEXT(LOG_MAX_SAMPLE_TAGS, "tags on a sample"));
	ARRAY_RESERVE(storage->tags, sample->tag_count);
	for (size_t i = 0; i < sample->tag_count; i++) {
		storage->tags.items[i].key = decode_string(d);
		storage->tags.items[i].value = decode_string(d);
	}
	sample->tags = storage->tags.items;

	sample->frame_count =
		decode_count(d, LOG_MAX_STACK, LIMIT_TEXT(LOG_MAX_STACK, "frames in a stack"));
	ARRAY_RESERVE(storage->frames, sample->frame_count);
	for (size_t i = 0; i < sample->frame_count; i++)
		decode_stack_frame(d, &storage->frames.items[i]);
	sample->frames = storage->frames.items;
}
