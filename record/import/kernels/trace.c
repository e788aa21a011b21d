#include "record/import/kernels/trace.h"

#include <strings.h>

#include "record/import/kernels/trace_join.h"
#include "record/import/kernels/trace_write.h"

/* Times lie within this of zero, so that sums and differences of two cannot overflow. */
#define MAX_TIME_NS (INT64_MAX / 2)
#define SPANS_IN_BATCH 4096
#define STEP_NAME "ProfilerStep"

int64_t trace_ns(struct number value, int exp)
{
	bool rounds_up = false;
	int64_t ns;

	for (exp += value.exp; exp < 0; exp++, value.digits /= 10)
		rounds_up = value.digits % 10 >= 5;
	value.digits += rounds_up;
	value.exp = (int16_t)exp;
	return number_in_units(value, 0, &ns) && llabs(ns) < MAX_TIME_NS ? ns : TRACE_NO_TIME;
}

static bool is_time(int64_t ns)
{
	return ns > -MAX_TIME_NS && ns < MAX_TIME_NS;
}

int64_t trace_end_ns(int64_t start_ns, int64_t duration_ns)
{
	return is_time(start_ns) && is_time(duration_ns) ? start_ns + duration_ns : TRACE_NO_TIME;
}

int64_t trace_duration_ns(int64_t start_ns, int64_t end_ns)
{
	return is_time(start_ns) && is_time(end_ns) ? end_ns - start_ns : TRACE_NO_TIME;
}

uint32_t trace_name(struct trace *t, const char *text)
{
	return (uint32_t)names_add(&t->names, text) + 1;
}

const char *trace_text(const struct trace *t, uint32_t name)
{
	return name ? t->names.items[name - 1].text : NULL;
}

/* One end of a copy, as in HtoD, Host-to-Device or HOST_TO_DEVICE. Returns its size, or 0. */
static size_t match_place(const char *text, char *letter)
{
	static const char *const places[] = { "Host", "Device", "Array", "Peer" };

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		*letter = *places[i];
		if (!strncasecmp(text, places[i], strlen(places[i])))
			return strlen(places[i]);
		if (*text == *letter)
			return 1;
	}
	return 0;
}

static uint32_t copy_name(struct trace *t, const char *text)
{
	char name[] = "copy ?to?";

	for (; *text; text++) {
		const char *at = text + match_place(text, &name[5]);

		if (at == text)
			continue;
		at += *at == '-' || *at == '_';
		if (strncasecmp(at, "to", 2) != 0)
			continue;
		at += 2 + (at[2] == '-' || at[2] == '_');
		if (match_place(at, &name[8]))
			return trace_name(t, name);
	}
	return trace_name(t, "copy");
}

void trace_name_site(struct trace *t, struct trace_site *site, enum launch_kind kind,
		     const char *text)
{
	site->kind = kind;
	if (kind == LAUNCH_COPY)
		site->name = copy_name(t, text);
	else
		site->name = trace_name(t, kind == LAUNCH_FILL ? "fill"
					   : *text	       ? text
							       : "(unnamed)");
}

static bool is_duration(int64_t ns)
{
	return ns >= 0 && ns <= LOG_MAX_TIME_NS;
}

void trace_add_launch(struct trace *t, const struct trace_site *site, struct trace_launch launch)
{
	/* Profilers write a start of 0 for a launch whose times they lost. */
	bool has_start = launch.start_ns && is_time(launch.start_ns);
	bool is_total = site->count && site->count <= LOG_MAX_TIME_NS;

	if (!(has_start || is_total) || !is_duration(launch.duration_ns) ||
	    !is_duration(site->min_ns) || !is_duration(site->p50_ns) ||
	    !is_duration(site->max_ns)) {
		t->untrue_launches += is_total ? site->count : 1;
		return;
	}
	if (!is_time(launch.call_ns))
		launch.call_ns = TRACE_NO_TIME;
	launch.site = (uint32_t)names_add_bytes(&t->sites, site, sizeof(*site));
	*ARRAY_ADD(t->launches) = launch;
}

static void spool_span(struct trace *t, struct span_spool *s, const struct trace_span *span)
{
	*ARRAY_ADD(s->batch) = *span;
	if (s->batch.count < SPANS_IN_BATCH)
		return;
	if (!t->failure.status)
		spool_push(&s->batches, s->batch.items, sizeof(*span) * SPANS_IN_BATCH,
			   &t->failure);
	s->batch.count = 0;
}

void trace_add_call(struct trace *t, const struct trace_span *call)
{
	if (call->id && is_time(call->start_ns))
		spool_span(t, &t->calls, call);
}

static bool is_true_span(const struct trace_span *span)
{
	return is_time(span->start_ns) && span->end_ns >= span->start_ns &&
	       (is_time(span->end_ns) || span->end_ns == TRACE_OPEN_END);
}

void trace_add_op(struct trace *t, struct trace_span op, const char *name)
{
	if (!is_true_span(&op))
		return;
	op.name = trace_name(t, name);
	spool_span(t, &t->ops, &op);
}

void trace_add_range(struct trace *t, struct trace_span range, const char *name)
{
	if (!is_true_span(&range)) {
		t->untrue_ranges++;
		return;
	}
	if (!strncmp(name, STEP_NAME "#", strlen(STEP_NAME "#")))
		name = STEP_NAME;
	range.name = trace_name(t, *name ? name : "(unnamed)");
	*ARRAY_ADD(t->ranges) = range;
}

void trace_set_model(struct trace *t, uint32_t device, const char *model)
{
	if (*model)
		*ARRAY_ADD(t->models) = (struct trace_model){ device, trace_name(t, model) };
}

void trace_set_rank(struct trace *t, uint32_t rank)
{
	t->rank = rank + 1;
}

void trace_warn(struct trace *t, const char *text)
{
	import_warn(t->im, 0, "%s", text);
	notes_add(&t->notes, &(struct note){ .kind = NOTE_WARNING, .text = text });
}

void trace_warn_partial(struct trace *t, enum note_kind kind, uint64_t line, const char *fmt, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(fmt);

	import_warn_partial(t->im, line, "%s", text);
	notes_add(&t->notes, &(struct note){ .kind = kind, .text = text });
}

void trace_warn_cut_short(struct trace *t, uint64_t line)
{
	t->is_cut_short = true;
	trace_warn_partial(t, NOTE_LOST_LAUNCHES, line,
			   "the trace is cut short, so launches may be missing");
}

int trace_finish(struct trace *t, int rc, struct error *err)
{
	if (rc >= 0 && t->failure.status) {
		*err = t->failure;
		rc = -1;
	}
	if (rc >= 0)
		rc = trace_join(t, err) < 0 ? -1 : trace_write(t, err);
	names_clear(&t->names);
	names_clear(&t->sites);
	free(t->launches.items);
	free(t->ranges.items);
	spool_clear(&t->calls.batches);
	free(t->calls.batch.items);
	spool_clear(&t->ops.batches);
	free(t->ops.batch.items);
	free(t->models.items);
	notes_clear(&t->notes);
	*t = (struct trace){ .im = t->im, .hint = t->hint };
	return rc;
}
