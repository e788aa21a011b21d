#include "common/value/unit.h"

#include <string.h>

#include "common/base/alloc.h"

static bool counts_seconds(const struct stream *s)
{
	return s->form == FORM_CLOCKED || (s->unit[0] == 's' && !s->unit[1]);
}

double stream_rate_scale(const struct stream *s)
{
	return counts_seconds(s) ? 100 : 1;
}

/* Two of perf's events count seconds, and so does the time that was launched. They are compared by
 * total, so that twice the work at the same load shows as a change. */
bool stream_costs_its_total(const struct stream *s)
{
	if (s->is_of_launches)
		return s->flags & STREAM_INSTANT;
	return stream_is_cumulative(s) && (!counts_seconds(s) || strstr(s->name, "task-clock") ||
					   strstr(s->name, "cpu-clock"));
}

char *stream_mean_unit(const struct stream *s)
{
	size_t size = strlen(s->unit);

	if (!stream_is_cumulative(s))
		return xstrdup(s->unit);
	if (counts_seconds(s))
		return xstrdup("%");
	if (!strcmp(s->unit, "J") || !strcmp(s->unit, "mJ") || !strcmp(s->unit, "uJ"))
		return xasprintf("%.*sW", (int)size - 1, s->unit);
	if (size > 2 && !strcmp(s->unit + size - 2, "*s"))
		return xstrndup(s->unit, size - 2);
	return xasprintf("%s/s", s->unit);
}

char *stream_total_unit(const struct stream *s)
{
	size_t size = strlen(s->unit);

	if (s->kind == KIND_STATE || s->form == FORM_CLOCKED)
		return xstrdup("s");
	if (stream_is_cumulative(s))
		return xstrdup(s->unit);
	if (!strcmp(s->unit, "W") || !strcmp(s->unit, "mW") || !strcmp(s->unit, "kW"))
		return xasprintf("%.*sJ", (int)size - 1, s->unit);
	if (size >= 2 && !strcmp(s->unit + size - 2, "/s"))
		return xstrndup(s->unit, size - 2);
	return size ? xasprintf("%s*s", s->unit) : xstrdup("s");
}
