#include "analyze/figures/losses.h"

#include "common/cli/cli.h"

/* Past this many, a stream's last span grows to take in the rest, which keeps memory flat. */
#define MAX_SPANS 256

void losses_read(struct losses *l, const struct readings *r)
{
	if (r->stream >= l->streams.count) {
		ARRAY_RESERVE(l->streams, (size_t)r->stream + 1);
		l->streams.count = r->stream + 1;
	}

	struct stream_losses *s = &l->streams.items[r->stream];
	if (r->after_loss && s->spans.count < MAX_SPANS)
		*ARRAY_ADD(s->spans) = (struct loss){ s->last_ns, r->times_ns[0] };
	else if (r->after_loss)
		s->spans.items[MAX_SPANS - 1].to_ns = r->times_ns[0];
	s->last_ns = readings_last_ns(r);
}

bool losses_touch(const struct losses *l, uint32_t stream, int64_t from_ns, int64_t to_ns)
{
	for (size_t i = 0; stream < l->streams.count && i < l->streams.items[stream].spans.count;
	     i++) {
		const struct loss *loss = &l->streams.items[stream].spans.items[i];

		if (loss->from_ns <= to_ns && loss->to_ns >= from_ns)
			return true;
	}
	return false;
}

void losses_free(struct losses *l)
{
	for (size_t i = 0; i < l->streams.count; i++)
		free(l->streams.items[i].spans.items);
	free(l->streams.items);
}

void warn_of_notes(const struct notes *notes)
{
	for (size_t i = 0; i < notes->count; i++) {
		AUTO_FREE char *note = note_describe(&notes->items[i]);

		cli_warn("%s", note);
	}
}
