#include "common/perf/terms.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "common/perf/generic.h"

#define TERMS_SIZE 512

struct terms {
	int root_fd;
	const char *typed;
	struct perf_event *event;
	struct perf_encoding *encoding;
};

bool perf_parse_raw(const char *name, uint64_t *config)
{
	char hex[24];

	if (name[0] != 'r' || strlen(name) > sizeof(hex) - 3)
		return false;
	snprintf(hex, sizeof(hex), "%s%s", strncmp(name + 1, "0x", 2) ? "0x" : "", name + 1);
	return perf_parse_number(hex, config);
}

static bool read_event_file(int root_fd, const struct perf_pmu *pmu, const char *name,
			    const char *suffix, char *text, size_t size)
{
	return !strpbrk(name, "./") &&
	       perf_read_text(root_fd, text, size, PERF_PMU_FOLDER "/%s/events/%s%s", pmu->name,
			      name, suffix);
}

bool perf_pmu_has_event(int root_fd, const struct perf_pmu *pmu, const char *name)
{
	char text[TERMS_SIZE];

	return read_event_file(root_fd, pmu, name, "", text, sizeof(text));
}

static bool was_typed(const struct terms *t, const char *field)
{
	size_t size = strlen(field);

	for (const char *at = t->typed; at; at = strchr(at, ',')) {
		at += strspn(at, ", ");
		if (!strncmp(at, field, size) && at[size] == '=')
			return true;
	}
	return false;
}

static int set_field(const struct terms *t, const char *field, const char *text, struct error *err)
{
	const char *pmu = t->encoding->pmu.name;
	char format[128];
	uint64_t value = 1;

	if (!strcmp(field, "config") || !strcmp(field, "config1") || !strcmp(field, "config2"))
		snprintf(format, sizeof(format), "%s:0-63", field);
	else if (!perf_read_text(t->root_fd, format, sizeof(format),
				 PERF_PMU_FOLDER "/%s/format/%s", pmu, field))
		return error_set(err, STATUS_USAGE,
				 "PMU %s has no %s '%s'; /" PERF_PMU_FOLDER "/%s/%s lists them",
				 pmu, text ? "term" : "event", field, pmu,
				 text ? "format" : "events");
	if (text && !perf_parse_number(text, &value))
		return error_set(err, STATUS_USAGE, "%s: '%s' is not a number, such as 16 or 0x10",
				 field, text);
	if (perf_format_apply(format, value, t->encoding->config, err) < 0)
		return error_set(err, err->status, "%s: %s", field, err->text);
	return 0;
}

/* Cuts the next FIELD[=VALUE] off the list. */
static char *next_term(char **list, char **value)
{
	char *term = strsep(list, ",");

	if (!term)
		return NULL;
	*value = term + strspn(term, " ");
	return strsep(value, "=");
}

/* Applies a named event's terms. Terms that the user typed win, and one whose value is "?" must be
 * typed. */
static int apply_named(const struct terms *t, const char *name, char *list, struct error *err)
{
	const struct perf_pmu *pmu = &t->encoding->pmu;
	struct perf_event *event = t->event;

	for (char *field, *value; (field = next_term(&list, &value));) {
		if (was_typed(t, field) || !strcmp(field, "period"))
			continue;
		if (value && !strcmp(value, "?"))
			return error_set(err, STATUS_USAGE, "it needs a value: %s/%s,%s=N/",
					 pmu->name, name, field);
		if (set_field(t, field, value, err) < 0)
			return -1;
	}
	read_event_file(t->root_fd, pmu, name, ".scale", event->scale, sizeof(event->scale));
	read_event_file(t->root_fd, pmu, name, ".unit", event->unit, sizeof(event->unit));
	return 0;
}

/* As in cpu_core/LLC-loads/. */
static bool apply_generic(const struct terms *t, const char *name)
{
	struct perf_encoding *encoding = t->encoding;
	bool has_siblings = encoding->pmu.scope == PERF_SCOPE_CORES;
	uint32_t type;
	uint64_t config;

	if ((!has_siblings && strcmp(encoding->pmu.name, "cpu") != 0) ||
	    !perf_generic_find(name, &type, &config) || type == PERF_TYPE_SOFTWARE)
		return false;
	encoding->type = type;
	encoding->config[0] =
		config | (has_siblings ? (uint64_t)encoding->pmu.type << PERF_CORE_TYPE_SHIFT : 0);
	return true;
}

static int apply_term(const struct terms *t, const char *field, const char *value,
		      struct error *err)
{
	char list[TERMS_SIZE];
	uint64_t raw;

	if (value && *value && !strcmp(field, "name")) {
		snprintf(t->event->typed, sizeof(t->event->typed), "%s", value);
		return 0;
	}
	if (value)
		return set_field(t, field, value, err);
	if (read_event_file(t->root_fd, &t->encoding->pmu, field, "", list, sizeof(list)))
		return apply_named(t, field, list, err);
	if (perf_parse_raw(field, &raw))
		return perf_format_apply("config:0-63", raw, t->encoding->config, err);
	return apply_generic(t, field) ? 0 : set_field(t, field, NULL, err);
}

int perf_terms_apply(int root_fd, const char *terms, struct perf_event *event,
		     struct perf_encoding *encoding, struct error *err)
{
	const struct terms t = { root_fd, terms, event, encoding };
	char copy[TERMS_SIZE], *list = copy;

	snprintf(copy, sizeof(copy), "%s", terms);
	encoding->type = encoding->pmu.type;
	for (char *field, *value; (field = next_term(&list, &value));) {
		if (!*field)
			return error_set(err, STATUS_USAGE,
					 "expected %s/EVENT/ or %s/TERM=VALUE,.../",
					 encoding->pmu.name, encoding->pmu.name);
		if (apply_term(&t, field, value, err) < 0)
			return -1;
	}
	return 0;
}
