#include "record/session/options.h"

#include <string.h>

#include "common/base/duration.h"

#define MAX_SAMPLE_HZ 100000

/* From an event's opening slash to its closing one, as in pmu/a=1,b=2/; 0 if it has none. */
static size_t terms_size(const char *slash)
{
	size_t size = 1 + strcspn(slash + 1, "/{}");

	return slash[size] == '/' ? size : 0;
}

static size_t request_size(const char *list)
{
	size_t size = 0;
	int depth = 0;

	if (!strncmp(list, FILE_PREFIX, strlen(FILE_PREFIX)))
		return strcspn(list, ",");
	for (; list[size] && (list[size] != ',' || depth > 0); size++) {
		if (list[size] == '/')
			size += terms_size(list + size);
		else
			depth += (list[size] == '{') - (list[size] == '}');
	}
	return size;
}

static int add_requests(struct record_options *o, const char *list, struct error *err)
{
	for (const char *at = list;; at++) {
		at += strspn(at, " ");

		size_t size = request_size(at);
		if (!size)
			return error_set(err, STATUS_USAGE, "-e: '%s' has an empty name in it",
					 list);
		*ARRAY_ADD(o->requests) = xstrndup(at, size);
		at += size;
		if (!*at)
			return 0;
	}
}

static int add_tag(struct record_options *o, const char *pair, struct error *err)
{
	struct user_tag tag;

	if (cli_parse_pair("--tag", pair, &tag.key, &tag.value, err) < 0)
		return -1;
	*ARRAY_ADD(o->tags) = tag;
	return 0;
}

static int set_interval(struct record_options *o, const char *text, struct error *err)
{
	if (duration_parse_positive("-I", text, NS_PER_MS, &o->interval_ns, err) < 0)
		return -1;
	if (o->interval_ns < MIN_INTERVAL_NS)
		return error_set(err, STATUS_USAGE, "-I: %s is below the limit of 100us", text);
	return 0;
}

int record_options_take(struct record_options *o, int key, const char *argument, struct error *err)
{
	switch (key) {
	case 'e':
		return add_requests(o, argument, err);
	case 'I':
		return set_interval(o, argument, err);
	case 'd':
		return duration_parse_positive("-d", argument, 0, &o->duration_ns, err);
	case 'F':
		return cli_parse_int("-F", argument, 1, MAX_SAMPLE_HZ, &o->sample_hz, err);
	case KEY_TAG:
		return add_tag(o, argument, err);
	case 'g':
		o->call_graphs = true;
		break;
	case 'K':
		o->kernels = o->nvtx = true;
		break;
	case KEY_NVTX:
		o->nvtx = true;
		break;
	case 'o':
		o->output = argument;
		break;
	case KEY_SCAN:
		o->scan = true;
		break;
	case KEY_ROOT:
		o->root = argument;
		break;
	default:
		break;
	}
	return 0;
}

int record_options_check(const struct record_options *o, struct error *err)
{
	if (o->call_graphs && !o->sample_hz)
		return error_set(err, STATUS_USAGE, "-g adds stacks to samples, so it needs -F HZ");
	if (o->nvtx && o->target != TARGET_COMMAND)
		return error_set(err, STATUS_USAGE,
				 "%s loads a library into a program as it starts, so it needs a "
				 "command, and no -p",
				 o->kernels ? "-K" : "--nvtx");
	if (o->output && !*o->output)
		return error_set(err, STATUS_USAGE, "-o: the file's name is empty");
	return 0;
}

void record_options_free(struct record_options *o)
{
	for (size_t i = 0; i < o->tags.count; i++)
		free(o->tags.items[i].key);
	ARRAY_FREE_ALL(o->requests);
	free(o->tags.items);
}
