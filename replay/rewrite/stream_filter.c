#include "replay/rewrite/stream_filter.h"

#define LEFT_OUT UINT32_MAX

struct filter {
	struct sink sink;
	struct run_filter *runs;
	struct selection *streams;
	bool run_wanted;
	ARRAY(uint32_t) new_ids;
	uint32_t kept;
};

static int put(struct sink *sink, const struct log_event *event, struct error *err)
{
	struct filter *f = (struct filter *)sink;

	if (event->type == LOG_RUN_BEGIN) {
		f->run_wanted = run_filter_takes_number(f->runs, event->run->number);
		f->new_ids.count = f->kept = 0;
	}
	if (event->type == LOG_STREAM && !f->run_wanted)
		log_event_skip_stream(event);
	if (!event->run || !f->run_wanted)
		return 0;

	struct log_event copy = *event;
	if (event->type == LOG_STREAM) {
		const struct stream *s = event->stream.definition;

		copy.stream.id =
			selection_offer(f->streams, s->name, s->alias) < 0 ? LEFT_OUT : f->kept++;
		*ARRAY_ADD(f->new_ids) = copy.stream.id;
		if (copy.stream.id == LEFT_OUT) {
			log_event_skip_stream(event);
			return 0;
		}
	} else if (event->type == LOG_READING) {
		copy.readings.stream = f->new_ids.items[event->readings.stream];
		if (copy.readings.stream == LEFT_OUT)
			return 0;
	}
	return sink_put(sink->next, &copy, err);
}

static int check(struct sink *sink, struct error *err)
{
	struct filter *f = (struct filter *)sink;

	return run_filter_check(f->runs, err) < 0 ? -1 : selection_check(f->streams, err);
}

static void free_filter(struct sink *sink)
{
	free(((struct filter *)sink)->new_ids.items);
	free(sink);
}

struct sink *filter_new(struct run_filter *runs, struct selection *streams, struct sink *next)
{
	struct filter *f = xcalloc(1, sizeof(*f));

	f->sink = (struct sink){ put, sink_flush_next, check, free_filter, next };
	f->runs = runs;
	f->streams = streams;
	return &f->sink;
}
