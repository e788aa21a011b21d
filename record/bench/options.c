#include "record/bench/options.h"

#include <getopt.h>
#include <string.h>
#include <sys/random.h>

#include "common/base/duration.h"
#include "common/perf/pmu.h"
#include "record/bench/template.h"

#define DEFAULT_ROUNDS 20
#define DEFAULT_WARMUPS 3
#define DEFAULT_WINDOW_ROUNDS 6 /* the fewest that give an interval */
#define DEFAULT_TARGET_NS (200 * NS_PER_MS)
#define MAX_ROUNDS 10000000

enum {
	KEY_CPU = KEY_FIRST_FREE,
	KEY_SEED,
	KEY_TIMEOUT,
	KEY_TARGET_TIME,
	KEY_INPUT,
	KEY_HASH,
	KEY_CHECK,
	KEY_SAME_CHECK,
	KEY_SAME_OUTPUT,
	KEY_REPORT,
	KEY_SHOW_OUTPUT,
	KEY_SAVE_OUTPUT,
	KEY_FAIL_ON_STDERR,
	KEY_LEAD_IN,
	KEY_READY,
	KEY_DRIVER,
};

static const struct cli_option option_table[] = {
	{ 'r', "runs", "N", "rounds, each of which runs every variant once (20)" },
	{ 'w', "warmup", "N", "rounds before those, not recorded (3)" },
	{ 'n', "command-name", "NAME", "name the next variant" },
	{ 'L', "parameter-list", "NAME V1,V2", "a workload for each value of {NAME}" },
	{ 's', "setup", "CMD", "run before a workload's rounds" },
	{ 'p', "prepare", "CMD", "run before each run" },
	{ 'C', "conclude", "CMD", "run after each run" },
	{ 'c', "cleanup", "CMD", "run after a workload's rounds" },
	{ KEY_CHECK, "check", "CMD", "must succeed for each variant and workload" },
	{ KEY_SAME_CHECK, "same-check", NULL, "and must print the same for all variants" },
	{ KEY_SAME_OUTPUT, "same-output", NULL, "fail if variants print different things" },
	{ KEY_REPORT, "report", NULL, "take results from a last line of JSON" },
	{ KEY_TARGET_TIME, "target-time", "DUR", "set {iterations} for runs this long (200ms)" },
	{ KEY_TIMEOUT, "timeout", "DUR", "fail a run that takes longer" },
	{ 'i', "ignore-failure", NULL, "go on after a non-zero exit status" },
	{ KEY_FAIL_ON_STDERR, "fail-on-stderr", NULL, "fail a run that prints to standard error" },
	{ KEY_INPUT, "input", "FILE", "the commands' standard input" },
	{ KEY_SHOW_OUTPUT, "show-output", NULL, "show what the commands print" },
	{ KEY_SAVE_OUTPUT, "save-output", NULL, "keep it in the log" },
	{ 'N', "no-shell", NULL, "never use a shell" },
	{ KEY_CPU, "cpu", "LIST", "pin the commands, as in 2 or 0-3,8" },
	{ KEY_SEED, "seed", "N", "repeat an order" },
	{ KEY_HASH, "hash", "FILE", "put this file's SHA-256 in the log" },
	{ KEY_DRIVER, "driver", "CMD", "measure while this runs, then end the program" },
	{ 'd', "duration", "DUR", "measure for this long, then end the program" },
	{ KEY_LEAD_IN, "lead-in", "DUR", "before those, let the program settle" },
	{ KEY_READY, "ready", "CMD", "and then run this, which must succeed" },
	{ 'e', "event", "SOURCE,...", "record these too, as gpurec does" },
	{ 'I', "interval", "INTERVAL", "between their readings (100ms)" },
	{ 'F', "frequency", "HZ", "sample where the code runs" },
	{ 'g', "call-graph", NULL, "with call stacks" },
	{ 'K', "kernels", NULL, "record CUDA's kernels, copies and fills; implies --nvtx" },
	{ KEY_NVTX, "nvtx", NULL, "record NVTX's ranges and marks" },
	{ KEY_SCAN, "scan", NULL, "take in #MP: lines" },
	{ KEY_TAG, "tag", "KEY=VALUE", "tag every run" },
	{ KEY_ROOT, "root", "DIR", "look for sys/ and proc/ here" },
	{ 'o', "output", "FILE", "write the log here" },
	{ 0 },
};

const char *hook_option(enum hook hook)
{
	static const char *const options[HOOK_COUNT] = { "--setup",    "--check",   "--prepare",
							 "--conclude", "--cleanup", "--ready",
							 "--driver" };

	return options[hook];
}

static bool is_bench_tag(const char *key)
{
	return !strcmp(key, TAG_VARIANT) || !strcmp(key, TAG_WORKLOAD) || !strcmp(key, TAG_ROUND) ||
	       !strcmp(key, TAG_POSITION);
}

static int add_text(struct texts *texts, const char *text)
{
	*ARRAY_ADD(texts->list) = text;
	return 0;
}

/* As in hyperfine, \, is a comma and \\ a backslash. */
static void add_values(struct parameter *p, const char *list)
{
	char *value = xstrdup(list);
	size_t size = 0;

	for (const char *at = list;; at++) {
		if (*at && *at != ',') {
			at += at[0] == '\\' && (at[1] == ',' || at[1] == '\\');
			value[size++] = *at;
			continue;
		}
		*ARRAY_ADD(p->values) = xstrndup(value, size);
		size = 0;
		if (!*at)
			break;
	}
	free(value);
}

static int add_parameter(struct bench_options *o, const char *name, struct error *err)
{
	/*
	 * getopt has no options with two values. The second may start with a dash, as in -O2,-O3.
	 */
	const char *values = o->argv[optind];

	if (!*name || name[template_name_size(name)])
		return error_set(
			err, STATUS_USAGE,
			"-L: '%s' is not a name of letters, digits, _ and -; write -L NAME V1,V2",
			name);
	for (size_t i = 0; i < o->parameters.count; i++)
		if (!strcmp(o->parameters.items[i].name, name))
			return error_set(err, STATUS_USAGE, "-L %s is given twice", name);
	if (!values)
		return error_set(err, STATUS_USAGE, "-L %s needs its values, as in -L %s 1k,1m",
				 name, name);
	optind++;

	struct parameter *p = ARRAY_ADD(o->parameters);
	p->name = name;
	add_values(p, values);
	return 0;
}

/* Trying it is the only way to learn of cpusets and isolated CPUs. */
static bool may_run_on(const cpu_set_t *cpus)
{
	cpu_set_t before, granted;

	if (sched_getaffinity(0, sizeof(before), &before) < 0)
		return true;

	bool may = sched_setaffinity(0, sizeof(*cpus), cpus) == 0 &&
		   sched_getaffinity(0, sizeof(granted), &granted) == 0 &&
		   CPU_EQUAL(cpus, &granted);
	sched_setaffinity(0, sizeof(before), &before);
	return may;
}

static int set_cpus(struct bench_options *o, const char *list, struct error *err)
{
	struct perf_cpus parsed = { 0 };
	bool is_list = perf_cpus_parse(list, &parsed);

	CPU_ZERO(&o->cpus);
	for (int cpu = 0; cpu < PERF_MAX_CPUS; cpu++) {
		if (!perf_cpus_has(&parsed, cpu))
			continue;
		is_list &= cpu < CPU_SETSIZE;
		CPU_SET(cpu, &o->cpus);
	}
	if (!is_list || !CPU_COUNT(&o->cpus))
		return error_set(err, STATUS_USAGE,
				 "--cpu: '%s' is not a list such as 2 or 0-3,8 of CPUs below %d",
				 list, CPU_SETSIZE);
	if (!may_run_on(&o->cpus))
		return error_set(err, STATUS_FAILED,
				 "--cpu: not all of %s are online and open to this process", list);
	o->cpu_list = list;
	return 0;
}

static bool *switch_of(struct bench_options *o, int key)
{
	const struct {
		int key;
		bool *value;
	} switches[] = {
		{ 'N', &o->no_shell },
		{ 'i', &o->ignore_failure },
		{ KEY_FAIL_ON_STDERR, &o->fail_on_stderr },
		{ KEY_SHOW_OUTPUT, &o->show_output },
		{ KEY_SAVE_OUTPUT, &o->save_output },
		{ KEY_SAME_OUTPUT, &o->same_output },
		{ KEY_SAME_CHECK, &o->same_check },
		{ KEY_REPORT, &o->report },
	};

	for (size_t i = 0; i < COUNT_OF(switches); i++)
		if (switches[i].key == key)
			return switches[i].value;
	return NULL;
}

static struct texts *texts_of(struct bench_options *o, int key)
{
	const struct {
		int key;
		struct texts *texts;
	} repeatable[] = {
		{ CLI_OPERAND, &o->commands },	      { 'n', &o->names },
		{ KEY_HASH, &o->hashed_files },	      { 's', &o->hooks[HOOK_SETUP] },
		{ KEY_CHECK, &o->hooks[HOOK_CHECK] }, { 'p', &o->hooks[HOOK_PREPARE] },
		{ 'C', &o->hooks[HOOK_CONCLUDE] },    { 'c', &o->hooks[HOOK_CLEANUP] },
		{ KEY_READY, &o->hooks[HOOK_READY] }, { KEY_DRIVER, &o->hooks[HOOK_DRIVER] },
	};

	for (size_t i = 0; i < COUNT_OF(repeatable); i++)
		if (repeatable[i].key == key)
			return repeatable[i].texts;
	return NULL;
}

static int take_value(struct bench_options *o, int key, const char *argument, struct error *err)
{
	switch (key) {
	case 'r':
		return cli_parse_int("--runs", argument, 1, MAX_ROUNDS, &o->rounds, err);
	case 'w':
		return cli_parse_int("--warmup", argument, 0, MAX_ROUNDS, &o->warmups, err);
	case 'L':
		return add_parameter(o, argument, err);
	case KEY_SEED:
		return cli_parse_int("--seed", argument, 0, INT64_MAX, &o->seed, err);
	case KEY_CPU:
		return set_cpus(o, argument, err);
	case KEY_TIMEOUT:
		return duration_parse_positive("--timeout", argument, 0, &o->timeout_ns, err);
	case KEY_TARGET_TIME:
		return duration_parse_positive("--target-time", argument, 0, &o->target_ns, err);
	case KEY_LEAD_IN:
		return duration_parse("--lead-in", argument, 0, &o->lead_in_ns, err);
	case KEY_INPUT:
		o->input = strcmp(argument, "null") ? argument : NULL;
		return 0;
	default:
		return record_options_take(&o->record, key, argument, err);
	}
}

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct bench_options *o = options;
	struct texts *texts = texts_of(o, key);
	bool *value = switch_of(o, key);

	if (value)
		*value = true;
	return value ? 0 : texts ? add_text(texts, argument) : take_value(o, key, argument, err);
}

static const struct cli cli = {
	.name = "gpubench",
	.usage = "[OPTION]... COMMAND...",
	.about =
		"Runs commands in balanced, interleaved rounds, and logs each run. On a terminal it\n"
		"saves the log under a dated name and shows gpucompare's report.",
	.options = option_table,
	.examples =
		"  gpubench old/app new/app\n"
		"  gpubench -L size 1k,1m 'old/app {size}' 'new/app {size}' | gpucompare\n"
		"  gpubench -F 999 -o ab.gpr old/app new/app && gpusymdiff ab.gpr\n"
		"  gpubench -K 'python old/train.py' 'python new/train.py' | gpusymdiff\n"
		"  gpubench --lead-in 5s --driver 'gpudrive typing.keys' 'term --low-power' term\n",
	.take = take_option,
	.operands_in_order = true,
};

static int check_window(const struct bench_options *o, struct error *err)
{
	if (!o->has_window && (o->lead_in_ns || o->hooks[HOOK_READY].list.count))
		return error_set(
			err, STATUS_USAGE,
			"--lead-in and --ready need --driver CMD or -d DUR, to say what is measured after them");
	if (o->record.duration_ns && o->hooks[HOOK_DRIVER].list.count)
		return error_set(
			err, STATUS_USAGE,
			"-d and --driver exclude each other; to loop a script, give -d to gpudrive");
	if (o->has_window && o->ignore_failure)
		return error_set(
			err, STATUS_USAGE,
			"-i does not go with --driver or -d: a program that exits leaves nothing to measure");
	return 0;
}

static int check_options(struct bench_options *o, struct error *err)
{
	if (!o->commands.list.count)
		return error_set(err, STATUS_USAGE,
				 "there is no command to run; see gpubench --help");
	if (o->same_check && !o->hooks[HOOK_CHECK].list.count)
		return error_set(err, STATUS_USAGE, "--same-check needs --check CMD");
	for (size_t i = 0; i < o->record.tags.count; i++)
		if (is_bench_tag(o->record.tags.items[i].key))
			return error_set(err, STATUS_USAGE, "--tag: gpubench sets %s itself",
					 o->record.tags.items[i].key);
	return check_window(o, err) < 0 ? -1 : record_options_check(&o->record, err);
}

static void fill_defaults(struct bench_options *o)
{
	uint32_t seed;

	o->record.target = TARGET_COMMAND;
	o->has_window = o->record.duration_ns || o->hooks[HOOK_DRIVER].list.count;
	if (o->has_window && !o->record.requests.count)
		*ARRAY_ADD(o->record.requests) = xstrdup("default");
	if (o->rounds == NOT_GIVEN)
		o->rounds = o->has_window ? DEFAULT_WINDOW_ROUNDS : DEFAULT_ROUNDS;
	if (o->warmups == NOT_GIVEN)
		o->warmups = o->has_window ? 0 : DEFAULT_WARMUPS;
	if (o->seed == NOT_GIVEN)
		o->seed = getrandom(&seed, sizeof(seed), GRND_NONBLOCK) == sizeof(seed)
				  ? seed
				  : (uint32_t)clock_ns(CLOCK_REALTIME);
}

int bench_options_parse(struct bench_options *o, int argc, char **argv, struct error *err)
{
	o->rounds = o->warmups = o->seed = NOT_GIVEN;
	o->target_ns = DEFAULT_TARGET_NS;
	o->argv = argv;

	int first = cli_parse(&cli, o, argc, argv, err);
	if (first < 0)
		return -1;
	for (int i = first; i < argc; i++)
		take_option(o, CLI_OPERAND, argv[i], err);
	fill_defaults(o);
	return check_options(o, err);
}

void bench_options_free(struct bench_options *o)
{
	for (size_t i = 0; i < o->parameters.count; i++) {
		struct parameter *p = &o->parameters.items[i];

		ARRAY_FREE_ALL(p->values);
	}
	for (int i = 0; i < HOOK_COUNT; i++)
		free(o->hooks[i].list.items);
	free(o->parameters.items);
	free(o->commands.list.items);
	free(o->names.list.items);
	free(o->hashed_files.list.items);
	record_options_free(&o->record);
}
