/* What libFuzzer calls. */
#include <ctype.h>

#include "tests/fuzz/fuzz.h"

#define RESERVED_HEADER_BYTE 7

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* The kinds of import differ only in their seeds. */
static const struct target {
	const char *name;
	fuzz_fn *run;
} targets[] = {
	{ "log", fuzz_log },	    { "values", fuzz_values },	   { "frames", fuzz_frames },
	{ "tables", fuzz_import },  { "monitors", fuzz_import },   { "results", fuzz_import },
	{ "samples", fuzz_import }, { "detect", fuzz_detect },	   { "events", fuzz_events },
	{ "derive", fuzz_derive },  { "where", fuzz_where },	   { "keys", fuzz_keys },
	{ "report", fuzz_report },  { "words", fuzz_words },	   { "labels", fuzz_labels },
	{ "fdinfo", fuzz_fdinfo },  { "pytorch", fuzz_import },	   { "kernel-tables", fuzz_import },
	{ "sqlite", fuzz_import },  { "launches", fuzz_launches },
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

/* Puts a number at some limit in place of one of the text's. Gives the new size, or 0. */
static size_t swap_number(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	static const char *const numbers[] = {
		"0",
		"-1",
		"1e308",
		"-1e308",
		"1e-320",
		"2147483648",
		"4294967296",
		"9999",
		"2305843009",
		"4611686018",
		"-4611686018",
		"9223372036",
		"-9223372036",
		"4611686018427",
		"4611686018427387",
		"9223372036854775",
		"4611686018427387903",
		"9223372036854775807",
		"-9223372036854775808",
		"18446744073709551615",
		"99999999999999999999999",
	};
	const char *number = numbers[seed % COUNT_OF(numbers)];
	size_t from = seed / COUNT_OF(numbers) % (size + 1), to, length = strlen(number);

	while (from < size && !isdigit(data[from]))
		from++;
	for (to = from; to < size && isdigit(data[to]);)
		to++;
	while (from && isdigit(data[from - 1]))
		from--;
	if (from == to || size - (to - from) + length > room)
		return 0;
	memmove(data + from + length, data + to, size - to);
	memcpy(data + from, number, length); /* NOLINT(bugprone-not-null-terminated-result) */
	return size - (to - from) + length;
}

/* A log is mutated inflated, and the byte that picks its tool more often than the others. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	size_t swapped;

	if (run == fuzz_log) {
		struct bytes log = fuzz_reframe(data, size);

		size = log.size < room ? log.size : room;
		memcpy(data, log.data, size);
		free(log.data);
		if (seed % 8 == 0 && size > RESERVED_HEADER_BYTE)
			data[RESERVED_HEADER_BYTE] = (uint8_t)(seed / 8);
	} else if (run == fuzz_values) {
		if (seed % 8 == 0 && size)
			data[0] = (uint8_t)(seed / 8);
	} else if (seed % 2 && (swapped = swap_number(data, size, room, seed / 2))) {
		return swapped;
	}
	return LLVMFuzzerMutate(data, size, room);
}
