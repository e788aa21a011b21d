/* gpumark: labels from a script. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/number.h"
#include "common/cli/cli.h"
#include "common/label/client.h"

enum { KEY_OF_KIND = CLI_LONG_ONLY };

struct marks {
	ARRAY(struct label_request) requests;
};

static int take_number(struct label_request *request, const char *option, struct error *err)
{
	struct number number;

	if (!number_parse(request->text, &number))
		return error_set(err, STATUS_USAGE, "%s %s: '%s' is not a number", option,
				 request->name, request->text);
	request->value = number_to_double(number);
	request->text = NULL;
	return 0;
}

static int take(void *options, int key, const char *argument, struct error *err)
{
	struct marks *marks = options;
	enum message_kind kind = key == CLI_OPERAND ? MESSAGE_PHASE : key - KEY_OF_KIND;
	struct label_request *request = ARRAY_ADD(marks->requests);

	/* A script's labels are one track, though each comes from a process of its own. */
	uint32_t script = (uint32_t)getppid();
	*request = (struct label_request){ .kind = kind, .track = script, .process = script };
	if (strlen(argument) > LABEL_MAX_TEXT - 2)
		return error_set(err, STATUS_USAGE, "'%.20s...' is over the limit of %d bytes",
				 argument, LABEL_MAX_TEXT - 2);
	if (kind <= MESSAGE_END) {
		request->name = xstrdup(argument);
		return *argument ? 0 : error_set(err, STATUS_USAGE, "the name is empty");
	}

	const char *option = kind == MESSAGE_TAG     ? "--tag"
			     : kind == MESSAGE_COUNT ? "--count"
			     : kind == MESSAGE_LEVEL ? "--level"
						     : "--result";
	char *name = NULL;
	int rc = cli_parse_pair(option, argument, &name, &request->text, err);
	request->name = name;
	return rc < 0 || kind == MESSAGE_TAG ? rc : take_number(request, option, err);
}

static const struct cli cli = {
	.name = "gpumark",
	.usage = "[OPTION]... [PHASE]",
	.about = "Labels the recording that gpurec or gpubench makes of this script.\n"
		 "PHASE lasts until the next one. With no recorder, it does nothing.",
	.options =
		(const struct cli_option[]){
			{ KEY_OF_KIND + MESSAGE_BEGIN, "begin", "NAME",
			  "begin a range; ranges may nest and overlap" },
			{ KEY_OF_KIND + MESSAGE_END, "end", "NAME", "end a range" },
			{ KEY_OF_KIND + MESSAGE_COUNT, "count", "NAME=N",
			  "add N to the stream NAME, now" },
			{ KEY_OF_KIND + MESSAGE_LEVEL, "level", "NAME=X",
			  "give the stream NAME a reading, such as a loss, now" },
			{ KEY_OF_KIND + MESSAGE_RESULT, "result", "NAME=X",
			  "set a number for the whole run" },
			{ KEY_OF_KIND + MESSAGE_TAG, "tag", "KEY=VALUE", "tag the run" },
			{ 0 },
		},
	.examples =
		"  gpurec -- sh -c 'gpumark build; make; gpumark test; make test' | gpusummary\n"
		"  gpumark --end batch --count tokens=4096 --level loss=2.31\n"
		"  gpumark --result 'latency [ms]=12.5' --tag model=small\n",
	.take = take,
	.operands_in_order = true,
};

static int parse(struct marks *marks, int argc, char **argv, struct error *err)
{
	int first = cli_parse(&cli, marks, argc, argv, err);

	/* What follows "--". */
	for (int i = first; i >= 0 && i < argc; i++)
		if (take(marks, CLI_OPERAND, argv[i], err) < 0)
			return -1;
	return first < 0 ? -1 : 0;
}

static int check(const struct marks *marks, struct error *err)
{
	size_t phases = 0;

	for (size_t i = 0; i < marks->requests.count; i++)
		phases += marks->requests.items[i].kind == MESSAGE_PHASE;
	if (!marks->requests.count)
		return error_set(err, STATUS_USAGE, "name a phase, or see gpumark --help");
	if (phases > 1)
		return error_set(err, STATUS_USAGE,
				 "more than one phase; put a name with spaces in quotes");
	return 0;
}

/* Trouble with the recorder must not stop a script that runs under `set -e`. */
static void send_all(const struct marks *marks)
{
	for (size_t i = 0; i < marks->requests.count; i++) {
		int cause = label_send(&marks->requests.items[i]);

		if (cause)
			cli_warn("'%s' was not recorded: %s", marks->requests.items[i].name,
				 cause == ECONNREFUSED ? "the recorder has ended, or is in another "
							 "network namespace"
				 : cause == ETIMEDOUT  ? "the recorder does not answer"
						       : strerror(cause));
	}
}

int main(int argc, char **argv)
{
	struct marks marks = { 0 };
	struct error err = { .status = STATUS_OK };

	if (parse(&marks, argc, argv, &err) == 0 && check(&marks, &err) == 0)
		send_all(&marks);
	for (size_t i = 0; i < marks.requests.count; i++)
		free((char *)marks.requests.items[i].name);
	free(marks.requests.items);
	return cli_finish(&err);
}
