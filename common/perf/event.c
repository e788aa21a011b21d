#include "common/perf/event.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/perf/generic.h"
#include "common/perf/terms.h"

/* In the order of enum perf_modifier. */
#define MODIFIER_LETTERS "ukhGHID"
#define MAX_PRECISION 3
#define SW_CGROUP_SWITCHES 11 /* which older headers lack */

struct parser {
	int root_fd;
	struct perf_events *events;
	bool knows_cores;
	size_t core_count;
	struct perf_pmu cores[PERF_MAX_CORE_TYPES];
};

static void find_cores(struct parser *p)
{
	if (!p->knows_cores)
		p->core_count = perf_pmu_find_cores(p->root_fd, p->cores);
	p->knows_cores = true;
}

static struct perf_encoding *add_encoding(struct perf_event *event, uint32_t type, uint64_t config)
{
	struct perf_encoding *encoding = &event->encodings[event->encoding_count++];

	*encoding = (struct perf_encoding){ .type = type, .config = { config } };
	return encoding;
}

/* A hardware, cache or raw event, which a hybrid CPU counts once for each core type. */
static void encode_for_cores(struct parser *p, struct perf_event *event, uint32_t type,
			     uint64_t config)
{
	find_cores(p);
	event->lacks_pmu = !p->core_count;
	if (p->core_count < 2) {
		add_encoding(event, type, config);
		return;
	}
	for (size_t i = 0; i < p->core_count; i++) {
		struct perf_encoding *encoding = add_encoding(event, type, config);

		encoding->pmu = p->cores[i];
		if (type == PERF_TYPE_RAW)
			encoding->type = encoding->pmu.type;
		else
			encoding->config[0] |= (uint64_t)encoding->pmu.type << PERF_CORE_TYPE_SHIFT;
	}
}

static int encode_terms(struct parser *p, struct perf_event *event, const struct perf_pmu *pmu,
			const char *terms, struct error *err)
{
	struct perf_encoding *encoding = add_encoding(event, 0, 0);

	encoding->pmu = *pmu;
	if (pmu->scope == PERF_SCOPE_CORES) {
		find_cores(p);
		if (p->core_count < 2)
			encoding->pmu.scope = PERF_SCOPE_ANY;
		event->on_some_cores = event->encoding_count < p->core_count;
	}
	return perf_terms_apply(p->root_fd, terms, event, encoding, err);
}

static int encode_name(struct parser *p, struct perf_event *event, const char *name,
		       struct error *err)
{
	uint32_t type = PERF_TYPE_RAW;
	uint64_t config;

	if (perf_generic_find(name, &type, &config) || perf_parse_raw(name, &config)) {
		if (type != PERF_TYPE_SOFTWARE)
			encode_for_cores(p, event, type, config);
		else if (add_encoding(event, type, config)->config[0] <= PERF_COUNT_SW_TASK_CLOCK)
			snprintf(event->unit, sizeof(event->unit), "ns");
		return 0;
	}
	find_cores(p);
	for (size_t i = 0; i < p->core_count; i++)
		if (perf_pmu_has_event(p->root_fd, &p->cores[i], name) &&
		    encode_terms(p, event, &p->cores[i], name, err) < 0)
			return -1;
	if (!event->encoding_count)
		return error_set(err, STATUS_USAGE,
				 "no such event; gpurec --list shows the names, and rHEX or "
				 "PMU/TERM=VALUE/ gives any other by its code");
	return 0;
}

static int encode_tracepoint(struct parser *p, struct perf_event *event, const char *system,
			     const char *name, struct error *err)
{
	static const char *const mounts[] = { "sys/kernel/tracing", "sys/kernel/debug/tracing" };
	char text[32];
	uint64_t id;

	for (size_t i = 0; i < sizeof(mounts) / sizeof(*mounts); i++) {
		if (perf_read_text(p->root_fd, text, sizeof(text), "%s/events/%s/%s/id", mounts[i],
				   system, name) &&
		    perf_parse_number(text, &id)) {
			add_encoding(event, PERF_TYPE_TRACEPOINT, id);
			return 0;
		}
		if (!i && errno == EACCES)
			return error_set(err, STATUS_FAILED,
					 "only root may look up tracepoints in /%s", mounts[i]);
	}
	return error_set(
		err, STATUS_USAGE,
		"no such event, nor a tracepoint in /%s/events; gpurec --list shows the names",
		mounts[0]);
}

static int apply_modifiers(struct perf_event *event, const char *letters, struct error *err)
{
	for (; *letters; letters++) {
		const char *known = strchr(MODIFIER_LETTERS, *letters);

		if (known)
			event->modifiers |= 1u << (strlen(MODIFIER_LETTERS) - strlen(known));
		else if (*letters != 'p' || ++event->precision > MAX_PRECISION)
			return error_set(
				err, STATUS_USAGE,
				"bad modifier '%c'; there are u (user), k (kernel), h "
				"(hypervisor), G (guest), H (host), I (not idle), D (pinned) "
				"and p to ppp (precise)",
				*letters);
	}
	return 0;
}

static bool is_modifiers(const char *text)
{
	return !text[strspn(text, MODIFIER_LETTERS "p")];
}

static bool is_fixed_name(const char *name)
{
	uint32_t type;
	uint64_t config;

	return perf_generic_find(name, &type, &config) || perf_parse_raw(name, &config);
}

/* PMU/TERMS/[MODIFIERS] */
static int encode_pmu_event(struct parser *p, struct perf_event *event, char *text,
			    struct error *err)
{
	const char *name = strsep(&text, "/"), *terms = strsep(&text, "/");
	struct perf_pmu pmu;

	if (!text)
		return error_set(err, STATUS_USAGE, "the last slash is missing: %s/%s/", name,
				 terms);
	if (!perf_pmu_find(p->root_fd, name, &pmu))
		return error_set(err, STATUS_FAILED,
				 "this machine has no PMU '%s'; /" PERF_PMU_FOLDER " lists them",
				 name);
	if (encode_terms(p, event, &pmu, terms, err) < 0)
		return -1;
	return apply_modifiers(event, text + (*text == ':'), err);
}

static int encode(struct parser *p, struct perf_event *event, char *text, struct error *err)
{
	if (strchr(text, '/'))
		return encode_pmu_event(p, event, text, err);

	const char *name = strsep(&text, ":");
	if (text && !is_fixed_name(name) && !is_modifiers(text)) {
		if (encode_tracepoint(p, event, name, strsep(&text, ":"), err) < 0)
			return -1;
	} else if (encode_name(p, event, name, err) < 0) {
		return -1;
	}
	return text ? apply_modifiers(event, text, err) : 0;
}

void perf_add_modifiers(char *name, size_t size, const char *letters)
{
	const char *mark = strrchr(name, strchr(name, '/') ? '/' : ':');
	size_t length = strlen(name);

	if (*letters)
		snprintf(name + length, size - length, "%s%s",
			 mark && is_modifiers(mark + 1) ? "" : ":", letters);
}

static struct perf_event *add_event(struct perf_events *events, struct error *err)
{
	if (events->count == PERF_MAX_EVENTS) {
		error_set(err, STATUS_USAGE, "more events than the limit of %d", PERF_MAX_EVENTS);
		return NULL;
	}

	struct perf_event *items = realloc(events->items, (events->count + 1) * sizeof(*items));
	struct perf_encoding *encodings = calloc(PERF_MAX_CORE_TYPES, sizeof(*encodings));
	if (items)
		events->items = items;
	if (!items || !encodings) {
		free(encodings);
		error_errno(err, "perf events");
		return NULL;
	}
	items[events->count] = (struct perf_event){ .encodings = encodings };
	return &items[events->count++];
}

static int parse_event(struct parser *p, const char *text, unsigned group,
		       const char *group_modifiers, struct error *err)
{
	char copy[PERF_EVENT_NAME_SIZE];

	if (!*text)
		return error_set(err, STATUS_USAGE, "an event's name is empty");
	if (strlen(text) + 1 + strlen(group_modifiers) >= sizeof(copy))
		return error_set(err, STATUS_USAGE, "%.40s...: longer than the limit of %zu bytes",
				 text, sizeof(copy) - 2);

	struct perf_event *event = add_event(p->events, err);
	if (!event)
		return -1;
	event->group = group;
	memcpy(copy, text, strlen(text) + 1);
	memcpy(event->typed, text, strlen(text) + 1);
	perf_add_modifiers(event->typed, sizeof(event->typed), group_modifiers);
	if (encode(p, event, copy, err) < 0 || apply_modifiers(event, group_modifiers, err) < 0)
		return error_set(err, err->status, "%s: %s", text, err->text);
	memcpy(event->name, event->typed, sizeof(event->typed));
	return 0;
}

size_t perf_item_length(const char *list)
{
	bool in_braces = false, in_slashes = false;
	size_t length = 0;

	for (; list[length] && (list[length] != ',' || in_braces || in_slashes); length++) {
		if (list[length] == '/')
			in_slashes = !in_slashes;
		else if (list[length] == '{' || list[length] == '}')
			in_braces = list[length] == '{';
	}
	return length;
}

/* Cuts the next item off the list, without the blanks around it. */
static char *next_item(char **list)
{
	if (!*list)
		return NULL;

	char *item = *list + strspn(*list, " \t\n"), *end = item + perf_item_length(item);
	*list = *end ? end + 1 : NULL;
	while (end > item && strchr(" \t\n", end[-1]))
		end--;
	*end = '\0';
	return item;
}

/* {EVENT,...}[:MODIFIERS] */
static int parse_group(struct parser *p, char *text, struct error *err)
{
	char *list = text + 1, *end = list + strcspn(list, "{}");
	unsigned group = (unsigned)p->events->count + 1;

	if (*end != '}' || (end[1] && end[1] != ':'))
		return error_set(
			err, STATUS_USAGE,
			"%.200s: a group is {EVENT,...} or {EVENT,...}:MODIFIERS, in quotes "
			"to hide it from the shell",
			text);
	const char *modifiers = end[1] ? end + 2 : "";
	*end = '\0';
	for (const char *item; (item = next_item(&list));)
		if (parse_event(p, item, group, modifiers, err) < 0)
			return -1;
	return 0;
}

static void keep_first(struct perf_events *events, size_t count)
{
	while (events->count > count)
		free(events->items[--events->count].encodings);
	if (!count) {
		free(events->items);
		events->items = NULL;
	}
}

int perf_events_parse(struct perf_events *events, int root_fd, const char *text, struct error *err)
{
	struct parser p = { .root_fd = root_fd, .events = events };
	size_t count_before = events->count;
	char *copy = strdup(text), *list = copy;
	int rc = copy ? 0 : error_errno(err, "perf events");

	for (char *item; rc == 0 && (item = next_item(&list));)
		rc = *item == '{' ? parse_group(&p, item, err) : parse_event(&p, item, 0, "", err);
	free(copy);
	if (rc < 0)
		keep_first(events, count_before);
	return rc;
}

void perf_events_clear(struct perf_events *events)
{
	keep_first(events, 0);
}

bool perf_item_is_event(int root_fd, const char *item)
{
	struct parser p = { .root_fd = root_fd };

	if (!strncmp(item, "file:", strlen("file:")))
		return false;
	if (strpbrk(item, "{/:") || is_fixed_name(item))
		return true;
	if (strpbrk(item, ".*?["))
		return false;
	find_cores(&p);
	for (size_t i = 0; i < p.core_count; i++)
		if (perf_pmu_has_event(root_fd, &p.cores[i], item))
			return true;
	return false;
}

bool perf_event_is_software(const struct perf_event *event)
{
	uint32_t type = event->encodings[0].type;

	return type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT;
}

bool perf_event_is_blind(const struct perf_event *event)
{
	uint64_t config = event->encodings[0].config[0];

	return event->encodings[0].type == PERF_TYPE_SOFTWARE &&
	       (event->modifiers & PERF_MOD_MODES) && !(event->modifiers & PERF_MOD_KERNEL) &&
	       (config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		config == PERF_COUNT_SW_CPU_MIGRATIONS || config == SW_CGROUP_SWITCHES);
}
