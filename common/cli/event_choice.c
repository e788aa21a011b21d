#include "common/cli/event_choice.h"

#include "common/cli/selection.h"

#define MAX_LISTED_BYTES 400

static bool fits(const char *wanted, const char *event)
{
	if (!wanted || pattern_matches(wanted, event))
		return true;

	size_t size = strlen(wanted);
	return !strncmp(event, wanted, size) && (event[size] == ':' || event[size] == '/');
}

bool event_choice_offer(struct event_choice *c, const char *event)
{
	if (c->chosen && !strcmp(c->chosen, event))
		return true;

	size_t index = names_add(&c->events, event);
	if (c->chosen || !fits(c->wanted, event))
		return false;
	c->chosen = c->events.items[index].text;
	return true;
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

	for (size_t i = 0; c->chosen && i < c->events.count; i++) {
		const char *event = c->events.items[i].text;

		if (event == c->chosen || !fits(c->wanted, event) ||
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
	names_clear(&c->events);
	c->chosen = NULL;
}
