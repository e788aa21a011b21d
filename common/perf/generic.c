#include "common/perf/generic.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define SPELLINGS 4

/* A table is in the order of the kernel's numbers, and ends with an empty row. */
typedef const char *const spellings[SPELLINGS];

static spellings hardware[] = {
	{ "cycles", "cpu-cycles" },
	{ "instructions" },
	{ "cache-references" },
	{ "cache-misses" },
	{ "branches", "branch-instructions" },
	{ "branch-misses" },
	{ "bus-cycles" },
	{ "stalled-cycles-frontend", "idle-cycles-frontend" },
	{ "stalled-cycles-backend", "idle-cycles-backend" },
	{ "ref-cycles" },
	{ NULL },
};

static spellings software[] = {
	{ "cpu-clock" },
	{ "task-clock" },
	{ "page-faults", "faults" },
	{ "context-switches", "cs" },
	{ "cpu-migrations", "migrations" },
	{ "minor-faults" },
	{ "major-faults" },
	{ "alignment-faults" },
	{ "emulation-faults" },
	{ "dummy" },
	{ "bpf-output" },
	{ "cgroup-switches" },
	{ NULL },
};

static spellings caches[] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
	{ NULL },
};

static spellings operations[] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
	{ NULL },
};

static spellings results[] = {
	{ "refs", "reference", "ops", "access" },
	{ "misses", "miss" },
	{ NULL },
};

/* Steps over a spelling that ends at a dash or at the end. Gives its row, or -1. */
static int take_word(const char **text, spellings *table)
{
	for (int row = 0; table[row][0]; row++) {
		for (int i = 0; i < SPELLINGS && table[row][i]; i++) {
			size_t size = strlen(table[row][i]);

			if (strncasecmp(*text, table[row][i], size) != 0)
				continue;
			const char *rest = *text + size;
			if (*rest && (*rest != '-' || !rest[1]))
				continue;
			*text = rest + (*rest == '-');
			return row;
		}
	}
	return -1;
}

static bool find_whole(const char *name, spellings *table, uint64_t *config)
{
	int row = take_word(&name, table);

	*config = (uint64_t)row;
	return row >= 0 && !*name;
}

/* Parses CACHE[-OPERATION][-RESULT]. The defaults are loads and accesses. */
static bool find_cache(const char *name, uint64_t *config)
{
	int cache = take_word(&name, caches);
	int operation = take_word(&name, operations);
	int result = take_word(&name, results);

	if (cache < 0 || *name || (operation < 0 && result < 0))
		return false;
	*config = (uint64_t)(cache | (operation < 0 ? 0 : operation << 8) |
			     (result < 0 ? 0 : result << 16));
	return true;
}

bool perf_generic_find(const char *name, uint32_t *type, uint64_t *config)
{
	if (find_whole(name, hardware, config))
		*type = PERF_TYPE_HARDWARE;
	else if (find_whole(name, software, config))
		*type = PERF_TYPE_SOFTWARE;
	else if (find_cache(name, config))
		*type = PERF_TYPE_HW_CACHE;
	else
		return false;
	return true;
}

void perf_generic_each(perf_name_fn *take, void *context)
{
	char name[64];

	for (int row = 0; software[row][0]; row++)
		if (row != PERF_COUNT_SW_DUMMY && row != PERF_COUNT_SW_BPF_OUTPUT)
			take(context, software[row][0]);
	for (int row = 0; hardware[row][0]; row++)
		take(context, hardware[row][0]);
	for (int cache = 0; caches[cache][0]; cache++) {
		for (int op = 0; operations[op][0]; op++) {
			snprintf(name, sizeof(name), "%s-%s", caches[cache][0], operations[op][1]);
			take(context, name);
			snprintf(name, sizeof(name), "%s-%s-misses", caches[cache][0],
				 operations[op][0]);
			take(context, name);
		}
	}
}
