#include "common/perf/pmu.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SYSFS_FILE_SIZE 4096

/* Reads "N" or "N-M", both below limit, and the comma after it. */
static bool scan_range(const char **text, unsigned long limit, unsigned long *first,
		       unsigned long *last)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*first = *last = strtoul(*text, &end, 10);
	if (*end == '-' && isdigit((unsigned char)end[1]))
		*last = strtoul(end + 1, &end, 10);
	*text = end + (*end == ',');
	return *first <= *last && *last < limit;
}

bool perf_cpus_parse(const char *text, struct perf_cpus *cpus)
{
	*cpus = (struct perf_cpus){ 0 };
	for (unsigned long first, last; *text;) {
		if (!scan_range(&text, PERF_MAX_CPUS, &first, &last))
			return false;
		for (; first <= last; first++)
			cpus->bits[first / 64] |= UINT64_C(1) << first % 64;
	}
	return true;
}

void perf_cpus_online(struct perf_cpus *cpus)
{
	char text[SYSFS_FILE_SIZE];

	if (perf_read_text(PERF_REAL_ROOT, text, sizeof(text), "sys/devices/system/cpu/online") &&
	    perf_cpus_parse(text, cpus))
		return;
	snprintf(text, sizeof(text), "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
	perf_cpus_parse(text, cpus);
}

/* `path` starts with a slash, which only the real root needs. */
static const char *under_root(int root_fd, const char *path)
{
	return root_fd == PERF_REAL_ROOT ? path : path + 1;
}

bool perf_read_text(int root_fd, char *text, size_t size, const char *path_fmt, ...)
{
	char path[PATH_MAX] = "/";
	va_list args;

	va_start(args, path_fmt);
	vsnprintf(path + 1, sizeof(path) - 1, path_fmt, args);
	va_end(args);

	int fd = openat(root_fd, under_root(root_fd, path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return false;
	ssize_t got = read(fd, text, size);
	int cause = got < 0 ? errno : EFBIG;
	close(fd);
	if (got < 0 || (size_t)got == size) {
		text[0] = '\0';
		errno = cause;
		return false;
	}
	while (got && isspace((unsigned char)text[got - 1]))
		got--;
	text[got] = '\0';
	return true;
}

bool perf_parse_number(const char *text, uint64_t *value)
{
	bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	*value = strtoull(text, &end, hex ? 16 : 10);
	return !errno && !*end;
}

static bool read_cpus(int root_fd, struct perf_pmu *pmu, const char *file)
{
	char text[SYSFS_FILE_SIZE];

	return perf_read_text(root_fd, text, sizeof(text), PERF_PMU_FOLDER "/%s/%s", pmu->name,
			      file) &&
	       perf_cpus_parse(text, &pmu->cpus);
}

bool perf_pmu_find(int root_fd, const char *name, struct perf_pmu *pmu)
{
	char text[32];
	uint64_t type;

	if (strlen(name) >= sizeof(pmu->name) ||
	    !perf_read_text(root_fd, text, sizeof(text), PERF_PMU_FOLDER "/%s/type", name) ||
	    !perf_parse_number(text, &type) || type > UINT32_MAX)
		return false;
	*pmu = (struct perf_pmu){ .type = (uint32_t)type };
	memcpy(pmu->name, name, strlen(name) + 1);
	if (read_cpus(root_fd, pmu, "cpus"))
		pmu->scope = PERF_SCOPE_CORES;
	else if (read_cpus(root_fd, pmu, "cpumask"))
		pmu->scope = PERF_SCOPE_DEVICE;
	return true;
}

struct core_search {
	int root_fd;
	struct perf_pmu *cores;
	size_t count;
};

static void take_if_core(void *context, const char *name)
{
	static const struct perf_cpus none;
	struct core_search *search = context;
	struct perf_pmu pmu;

	if (search->count == PERF_MAX_CORE_TYPES || !perf_pmu_find(search->root_fd, name, &pmu))
		return;
	if (pmu.scope == PERF_SCOPE_CORES ? memcmp(&pmu.cpus, &none, sizeof(none)) != 0
					  : !strcmp(name, "cpu") || !strcmp(name, "cpum_cf"))
		search->cores[search->count++] = pmu;
}

size_t perf_pmu_find_cores(int root_fd, struct perf_pmu cores[PERF_MAX_CORE_TYPES])
{
	struct core_search search = { .root_fd = root_fd, .cores = cores };

	perf_pmu_each(root_fd, take_if_core, &search);
	return search.count;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* Not NAME.scale, NAME.unit and the like. */
static int is_event(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.');
}

static void each_entry(int root_fd, const char *path, int (*wanted)(const struct dirent *),
		       perf_name_fn *take, void *context)
{
	struct dirent **entries;
	int count = scandirat(root_fd, under_root(root_fd, path), &entries, wanted, versionsort);

	if (count < 0)
		return;
	for (int i = 0; i < count; i++) {
		take(context, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
}

void perf_pmu_each(int root_fd, perf_name_fn *take, void *context)
{
	each_entry(root_fd, "/" PERF_PMU_FOLDER, is_visible, take, context);
}

void perf_pmu_each_event(int root_fd, const char *pmu, perf_name_fn *take, void *context)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/" PERF_PMU_FOLDER "/%s/events", pmu);
	each_entry(root_fd, path, is_event, take, context);
}

int perf_format_apply(const char *format, uint64_t value, uint64_t config[PERF_CONFIG_WORDS],
		      struct error *err)
{
	static const char *const words[PERF_CONFIG_WORDS] = { "config:", "config1:", "config2:" };
	size_t word = 0;
	unsigned width = 0;
	uint64_t rest = value;

	while (word < PERF_CONFIG_WORDS && strncmp(format, words[word], strlen(words[word])) != 0)
		word++;
	if (word == PERF_CONFIG_WORDS)
		return error_set(err, STATUS_FAILED, "its format, '%s', is not supported", format);

	const char *ranges = format + strlen(words[word]);
	for (unsigned long bit, last; *ranges;) {
		if (!scan_range(&ranges, 64, &bit, &last))
			return error_set(err, STATUS_FAILED, "its format, '%s', is not understood",
					 format);
		for (; bit <= last; bit++, width++, rest >>= 1)
			config[word] = (config[word] & ~(UINT64_C(1) << bit)) | (rest & 1) << bit;
	}
	if (rest)
		return error_set(err, STATUS_USAGE, "0x%" PRIx64 " does not fit in its %u bits",
				 value, width);
	return 0;
}
