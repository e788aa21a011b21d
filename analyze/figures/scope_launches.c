#include "analyze/figures/scope_launches.h"

#include "common/base/duration.h"
#include "common/value/unit.h"

struct device_launches {
	uint32_t device_id;
	double count, total_ns;
};

static int compare_devices(const void *left, const void *right)
{
	return COMPARE(((const struct device_launches *)left)->device_id,
		       ((const struct device_launches *)right)->device_id);
}

/* They are kept in order, since a merged run may have thousands. */
static struct device_launches *find_device(const struct scope_launches *s, uint32_t id)
{
	struct device_launches key = { .device_id = id };

	if (!s->devices.count)
		return NULL;
	return bsearch(&key, s->devices.items, s->devices.count, sizeof(key), compare_devices);
}

static struct device_launches *add_device(struct scope_launches *s, uint32_t id)
{
	struct device_launches *d = ARRAY_ADD(s->devices);

	for (; d > s->devices.items && d[-1].device_id > id; d--)
		*d = d[-1];
	*d = (struct device_launches){ .device_id = id };
	return d;
}

void scope_launches_add(struct scope_launches *s, const struct launch *launch, uint64_t number)
{
	struct device_launches *d = find_device(s, launch->device_id);

	if (s->latest == number)
		return;
	s->latest = number;
	if (!d)
		d = add_device(s, launch->device_id);
	d->count++;
	d->total_ns += (double)launch->duration_ns;
}

static void add_mass(struct tally *t, const struct stream *stream, int64_t length_ns, double mass)
{
	struct span span = { .to_ns = length_ns, .last = mass, .shape = SPAN_MASS };

	tally_add(t, &(struct piece){ &span, .to_ns = length_ns, .mass = mass,
				      .rate_scale = stream_rate_scale(stream) });
}

void scope_launches_set_tally(const struct scope_launches *s, const struct launch_stream *stream,
			      struct tally *t)
{
	const struct device_launches *d = find_device(s, stream->device_id);

	if (stream->role < ACTIVITIES)
		return;
	tally_init(t, t->detail);
	if (d)
		add_mass(t, &stream->definition, 0,
			 stream->role == STREAM_LAUNCHES ? d->count
							 : d->total_ns / (double)NS_PER_S);
}

void tally_add_idle_time(struct tally *t, const struct launch_stream *stream, int64_t length_ns)
{
	if (stream->role < ACTIVITIES && stream->starts_idle && length_ns)
		add_mass(t, &stream->definition, length_ns,
			 stream->role == STARVED ? seconds_from_ns(length_ns) : 0);
}
