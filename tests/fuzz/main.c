/* What libFuzzer calls. */
#include "tests/fuzz/fuzz.h"

#define RESERVED_HEADER_BYTE 7

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* The four kinds of import differ only in their seeds. */
static const struct target {
	const char *name;
	fuzz_fn *run;
} targets[] = {
	{ "log", fuzz_log },	    { "values", fuzz_values },	 { "frames", fuzz_frames },
	{ "tables", fuzz_import },  { "monitors", fuzz_import }, { "results", fuzz_import },
	{ "samples", fuzz_import }, { "detect", fuzz_detect },	 { "events", fuzz_events },
	{ "derive", fuzz_derive },  { "where", fuzz_where },	 { "keys", fuzz_keys },
	{ "report", fuzz_report },  { "words", fuzz_words },	 { "labels", fuzz_labels },
	{ "fdinfo", fuzz_fdinfo },
};

static fuzz_fn *run;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *name = getenv("FUZZ_TARGET");

	(void)argc;
	(void)argv;
	for (size_t i = 0; i < COUNT_OF(targets); i++) {
		if (!name)
			puts(targets[i].name);
		else if (!strcmp(name, targets[i].name))
			run = targets[i].run;
	}
	if (!run)
		exit(name ? STATUS_USAGE : STATUS_OK);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *copy = xcalloc(size + 1, 1);

	memcpy(copy, data, size);
	run(copy, size);
	free(copy);
	return 0;
}

/* A log is mutated inflated, and the byte that picks its tool more often than the others. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	if (run == fuzz_log) {
		struct bytes log = fuzz_reframe(data, size);

		size = log.size < room ? log.size : room;
		memcpy(data, log.data, size);
		free(log.data);
		if (seed % 8 == 0 && size > RESERVED_HEADER_BYTE)
			data[RESERVED_HEADER_BYTE] = (uint8_t)(seed / 8);
	}
	return LLVMFuzzerMutate(data, size, room);
}
