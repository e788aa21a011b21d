#include "replay/rewrite/merge_streams.h"

#include "common/base/clock.h"

/* Between two members' parts, so that the counter's restart has a stamp of its own. */
#define SEAM_NS 2

struct covered {
	int64_t from_ns, to_ns;
};

struct shared_stream {
	const struct member *owner;
	uint32_t id;
	ARRAY(struct covered) covered; /* in time order */
};

static const char *gpu_info(const struct member *member, const char *name, size_t prefix_size,
			    const char *what)
{
	AUTO_FREE char *key = xasprintf("%.*s%s", (int)prefix_size, name, what);

	return member_text(member, ATTRIBUTE_INFO, key);
}

/* The size of a name's "gpuN.", or 0. */
static size_t gpu_prefix_size(const char *name)
{
	size_t digits = strncmp(name, "gpu", 3) ? 0 : strspn(name + 3, "0123456789");

	return digits && name[3 + digits] == '.' ? 4 + digits : 0;
}

/* Equal for streams that measure the same thing in the same way. A scheduler may show each rank
 * only its own GPU, as gpu0, and each container has its own host name. */
static char *identity_of(const struct member *member, const struct stream *s)
{
	size_t prefix = gpu_prefix_size(s->name);
	const char *uuid = prefix ? gpu_info(member, s->name, prefix, "uuid") : NULL;
	const char *address = prefix ? gpu_info(member, s->name, prefix, "address") : NULL;
	const char *host = member_text(member, ATTRIBUTE_INFO, INFO_HOST);
	char scale[NUMBER_TEXT_SIZE], wrap[NUMBER_TEXT_SIZE];

	number_format(scale, s->scale);
	number_format(wrap, s->wrap);
	return xasprintf("%zu\n%s\n%s\n%s\n%s\n%d %d %u %s %s", member->concurrent_group,
			 uuid	? uuid
			 : host ? host
				: "",
			 address && !uuid ? address : "", s->name + (uuid || address ? prefix : 0),
			 s->unit, (int)s->kind, (int)s->form, s->flags, scale, wrap);
}

static uint32_t add_named(struct log_writer *writer, const struct member *member, struct stream s)
{
	AUTO_FREE char *name = xasprintf("%s.%s", member->name, s.name);
	AUTO_FREE char *alias = *s.alias ? xasprintf("%s.%s", member->name, s.alias) : NULL;

	s.name = name;
	s.alias = alias;
	return log_add_stream(writer, &s);
}

static void add_window(struct cut_plan *plan, const struct member *member, struct covered part)
{
	int64_t until_ns = part.to_ns - member->offset_ns;

	*ARRAY_ADD(plan->windows) =
		(struct cut_window){ part.from_ns - member->offset_ns,
				     until_ns < member->duration_ns ? until_ns : CUT_OPEN,
				     member->offset_ns };
}

static void cover(struct shared_stream *shared, size_t at, struct covered part)
{
	*ARRAY_ADD(shared->covered) = part;
	memmove(&shared->covered.items[at + 1], &shared->covered.items[at],
		(shared->covered.count - 1 - at) * sizeof(part));
	shared->covered.items[at] = part;
}

static void fill_gaps(struct shared_stream *shared, struct log_writer *writer,
		      const struct member *member, const struct stream *s, struct cut_plan *plan)
{
	for (size_t i = 0; i <= shared->covered.count; i++) {
		struct covered part = { member->offset_ns,
					member->offset_ns + member->duration_ns };
		bool follows = i > 0, precedes = i < shared->covered.count;

		if (follows)
			part.from_ns =
				max_ns(part.from_ns, shared->covered.items[i - 1].to_ns + SEAM_NS);
		if (precedes)
			part.to_ns = min_ns(part.to_ns, shared->covered.items[i].from_ns - SEAM_NS);
		if (part.to_ns - part.from_ns <= s->period_ns)
			continue;
		/* Each recorder's counter may have its own zero. */
		if (s->kind == KIND_COUNTER && follows)
			log_put_missing(writer, shared->id, part.from_ns - 1, MISSING_LOST);
		if (s->kind == KIND_COUNTER && precedes)
			log_put_missing(writer, shared->id, part.to_ns + 1, MISSING_LOST);
		add_window(plan, member, part);
		cover(shared, i++, part);
	}
}

uint32_t shared_add_stream(struct shared_streams *s, struct log_writer *writer,
			   const struct member *member, const struct stream *stream,
			   struct cut_plan *plan)
{
	struct covered whole = { member->offset_ns, member->offset_ns + member->duration_ns };

	if (stream->flags & (STREAM_OF_PROCESS | STREAM_INSTANT)) {
		add_window(plan, member, whole);
		return add_named(writer, member, *stream);
	}

	AUTO_FREE char *identity = identity_of(member, stream);
	size_t key = names_add(&s->keys, identity);
	if (key == s->streams.count)
		*ARRAY_ADD(s->streams) = (struct shared_stream){ 0 };

	struct shared_stream *shared = &s->streams.items[key];
	if (shared->owner && shared->owner != member) {
		s->repeats++;
		fill_gaps(shared, writer, member, stream, plan);
		return shared->id;
	}
	if (!shared->owner)
		cover(shared, 0, whole);
	add_window(plan, member, whole);
	shared->owner = member;
	shared->id = add_named(writer, member, *stream);
	return shared->id;
}

void shared_free(struct shared_streams *s)
{
	for (size_t i = 0; i < s->streams.count; i++)
		free(s->streams.items[i].covered.items);
	free(s->streams.items);
	names_clear(&s->keys);
}
