#include "common/cli/event_choice.h"

#include <fnmatch.h>

#include "common/cli/selection.h"

#define MAX_LISTED_BYTES 400

struct offered_event {
	char *plain; /* its name without the kind of core */
	bool fits, is_exact, is_taken;
};

/*
 * Each kind of core in a hybrid CPU has a PMU of its own, so perf splits an event in two, as
 * cpu_core/cycles/P and cpu_atom/cycles/P. This gives cycles:P for both. The caller frees it.
 */
static char *without_core_kind(const char *event)
{
	static const char *const pmus[] = { "cpu_*/*/*", "armv[89]_*/*/*", "apple_*_pmu/*/*" };

	for (size_t i = 0; i < COUNT_OF(pmus); i++) {
		if (fnmatch(pmus[i], event, FNM_PATHNAME) != 0)
			continue;

		const char *name = strchr(event, '/') + 1, *end = strchr(name, '/');
		/* A raw code means different things to different cores. */
		if (!strstr(name, "event=") && !strstr(name, "config="))
			return xasprintf("%.*s%s%s", (int)(end - name), name, end[1] ? ":" : "",
					 end + 1);
	}
	return xstrdup(event);
}

static bool name_fits(const char *wanted, const char *event)
{
	size_t size = strlen(wanted);

	return pattern_matches(wanted, event) ||
	       (!strncmp(event, wanted, size) && (event[size] == ':' || event[size] == '/'));
}

static struct offered_event *offered(struct event_choice *c, const char *event)
{
	if (c->latest < c->events.count && !strcmp(c->events.items[c->latest].text, event))
		return &c->offers.items[c->latest];
	c->latest = names_add(&c->events, event);
	if (c->latest == c->offers.count) {
		char *plain = without_core_kind(event);

		*ARRAY_ADD(c->offers) = (struct offered_event){
			.plain = plain,
			.fits = !c->wanted || name_fits(c->wanted, event) ||
				name_fits(c->wanted, plain),
			.is_exact = c->wanted && !strcmp(c->wanted, plain),
		};
	}
	return &c->offers.items[c->latest];
}

bool event_choice_offer(struct event_choice *c, const char *event)
{
	struct offered_event *e = offered(c, event);

	if (e->is_taken || !e->fits)
		return e->is_taken;
	e->is_taken = !c->chosen || !strcmp(e->plain, c->chosen_plain);
	if (e->is_taken) {
		c->chosen = c->chosen ? e->plain : c->events.items[c->latest].text;
		c->chosen_plain = e->plain;
	}
	return e->is_taken;
}

bool event_choice_prefer(struct event_choice *c, const char *event)
{
	if (!c->wanted || !offered(c, event)->is_exact)
		return false;

	bool had_another = c->chosen && strcmp(c->chosen_plain, c->wanted) != 0;

	for (size_t i = 0; had_another && i < c->offers.count; i++)
		c->offers.items[i].is_taken = false;
	c->chosen = had_another ? NULL : c->chosen;
	event_choice_offer(c, event);
	return had_another;
}

int event_choice_check(const struct event_choice *c, struct error *err)
{
	if (c->chosen || !c->events.count)
		return 0;
	if (c->events.count == 1 && !*c->events.items[0].text)
		return error_set(err, STATUS_FAILED,
				 "the samples name no event, so -e cannot choose one");
	return error_no_match(err, "event", c->wanted, &c->events);
}

static const char *shown(const char *event)
{
	return *event ? event : "(unnamed)";
}

char *event_choice_warning(const struct event_choice *c)
{
	AUTO_FREE char *others = NULL;

	if (c->chosen && c->wanted && !strcmp(c->wanted, c->chosen_plain))
		return NULL;
	for (size_t i = 0; c->chosen && i < c->events.count; i++) {
		const char *event = c->events.items[i].text;

		if (c->offers.items[i].is_taken || !c->offers.items[i].fits ||
		    (others && strlen(others) > MAX_LISTED_BYTES))
			continue;

		xappendf(&others, "%s%s", others ? ", " : "", shown(event));
	}

	char *warning = others ? xasprintf("using the samples of %s, and leaving out those of %s; "
					   "-e chooses",
					   shown(c->chosen), others)
			       : NULL;
	return warning;
}

void event_choice_free(struct event_choice *c)
{
	for (size_t i = 0; i < c->offers.count; i++)
		free(c->offers.items[i].plain);
	free(c->offers.items);
	names_clear(&c->events);
	*c = (struct event_choice){ .wanted = c->wanted };
}
