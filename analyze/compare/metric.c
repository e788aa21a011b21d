#include "analyze/compare/metric.h"

#include "common/value/unit.h"

const char *stat_name(enum statistic stat)
{
	static const char *const names[] = { "value", "mean", "total", "min", "max" };

	return names[stat];
}

enum statistic stat_usual_for(const struct stream *s)
{
	return stream_costs_its_total(s) ? STAT_TOTAL : STAT_MEAN;
}

char *metric_label(const struct metric *m)
{
	return m->is_usual_stat ? xstrdup(m->name)
				: xasprintf("%s(%s)", stat_name(m->stat), m->name);
}

static bool names_metric(const char *glob, const struct metric *m)
{
	return pattern_matches(glob, m->name) || pattern_matches(glob, m->alias);
}

static bool asks_for(const char *pattern, const struct metric *m)
{
	size_t size = strlen(pattern), start = strlen(stat_name(m->stat)) + 1;

	if (m->is_usual_stat && names_metric(pattern, m))
		return true;
	if (size <= start || strncmp(pattern, stat_name(m->stat), start - 1) != 0 ||
	    pattern[start - 1] != '(' || pattern[size - 1] != ')')
		return false;

	/* Braces quote a name in --derive, so they may stand here too. */
	size_t brace = pattern[start] == '{' && pattern[size - 2] == '}';
	AUTO_FREE char *glob = xstrndup(pattern + start + brace, size - start - 1 - 2 * brace);

	return names_metric(glob, m);
}

int metric_offer(struct selection *patterns, const struct metric *m)
{
	int first = -1;

	if (patterns->patterns.count)
		names_add(&patterns->offered, m->name);
	for (size_t i = patterns->patterns.count; i--;) {
		if (asks_for(patterns->patterns.items[i].text, m)) {
			patterns->patterns.items[i].matched = true;
			first = (int)i;
		}
	}
	return first;
}

int metric_check_patterns(const struct selection *patterns, const char *what, struct error *err)
{
	for (size_t i = 0; i < patterns->patterns.count; i++) {
		if (patterns->patterns.items[i].matched)
			continue;
		error_no_match(err, "metric", patterns->patterns.items[i].text, &patterns->offered);
		return error_set(err, STATUS_FAILED, "%s: %s", what, err->text);
	}
	return 0;
}
