#include "replay/drive/schedule.h"

#include <string.h>

#include "common/base/clock.h"

/* Far below any auto-repeat delay, so that a late wake-up does not type a key twice. */
#define MAX_HOLD_NS (10 * NS_PER_MS)

struct walk {
	cue_fn *take;
	void *context;
	int64_t time_ns, end_ns;
	uint64_t cues;
	bool stopped;
	uint8_t down[LAST_KEY + 1]; /* in the order in which they went down */
	size_t down_count;
};

static bool give(struct walk *w, struct cue cue)
{
	cue.time_ns = min_ns(cue.time_ns, w->end_ns);

	bool taken = w->take(w->context, &cue) == 0;

	w->cues++;
	w->stopped |= !taken;
	return taken;
}

static void press(struct walk *w, const struct step *step)
{
	for (unsigned i = 0; i < step->chord.count && !w->stopped; i++)
		if (give(w, (struct cue){ w->time_ns, CUE_DOWN, step->chord.codes[i],
					  .line = step->line }))
			w->down[w->down_count++] = step->chord.codes[i];
}

static void release_key(struct walk *w, uint8_t code, int64_t time_ns, unsigned line)
{
	uint8_t *at = memchr(w->down, code, w->down_count);

	if (!at)
		return;
	w->down_count--;
	memmove(at, at + 1, (size_t)(w->down + w->down_count - at));
	give(w, (struct cue){ time_ns, CUE_UP, code, .line = line });
}

static void release(struct walk *w, const struct step *step, int64_t time_ns)
{
	for (unsigned i = step->chord.count; i-- > 0;)
		release_key(w, step->chord.codes[i], time_ns, step->line);
}

static bool goes_on(const struct walk *w)
{
	return !w->stopped && w->time_ns < w->end_ns;
}

static void walk_steps(struct walk *w, const struct step *steps, size_t count);

/* Steps that only sleep are multiplied out, since looping over them would spin with no key to wait
 * for. */
static void walk_repeat(struct walk *w, const struct step *repeat)
{
	int64_t start_ns = w->time_ns;
	uint64_t cues = w->cues;

	for (int64_t done = 0; done < repeat->times && goes_on(w); done++) {
		walk_steps(w, repeat + 1, repeat->body_size);
		if (w->cues == cues) {
			w->time_ns += (w->time_ns - start_ns) * (repeat->times - 1);
			return;
		}
	}
}

static void walk_steps(struct walk *w, const struct step *steps, size_t count)
{
	for (size_t i = 0; i < count && goes_on(w); i += 1 + steps[i].body_size) {
		const struct step *step = &steps[i];

		switch (step->kind) {
		case STEP_PRESS:
			press(w, step);
			release(w, step, w->time_ns + min_ns(step->duration_ns / 2, MAX_HOLD_NS));
			break;
		case STEP_DOWN:
			press(w, step);
			break;
		case STEP_UP:
			release(w, step, w->time_ns);
			break;
		case STEP_PHASE:
			give(w, (struct cue){ w->time_ns, CUE_PHASE, .phase = step->phase,
					      .line = step->line });
			break;
		case STEP_REPEAT:
			walk_repeat(w, step);
			break;
		case STEP_SLEEP:
			break;
		}
		w->time_ns += step->duration_ns;
	}
}

int schedule_walk(const struct script *s, int64_t duration_ns, cue_fn *take, void *context)
{
	struct walk w = { take, context, .end_ns = duration_ns ? duration_ns : INT64_MAX };

	do
		walk_steps(&w, s->steps.items, s->steps.count);
	while (duration_ns && w.cues && goes_on(&w));
	if (duration_ns && !w.cues)
		w.time_ns = duration_ns;
	while (w.down_count)
		release_key(&w, w.down[w.down_count - 1], w.time_ns, 0);
	if (!w.stopped)
		give(&w, (struct cue){ w.time_ns, .kind = CUE_END });
	return w.stopped ? -1 : 0;
}
