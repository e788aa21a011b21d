#include "record/source/gpu/fdinfo.h"

#include <stdio.h>
#include <string.h>

#include "common/base/alloc.h"
#include "record/source/proc_text.h"

#define BLANKS " \t\r"

/* Best first. One region may be given in all three ways, which must not be added up. */
static const char *const memory_keys[] = { "resident-", "memory-", "total-" };

struct memory_sum {
	bool seen, has_device;
	uint64_t device_bytes, host_bytes;
};

struct parse {
	struct fdinfo *info;
	bool has_id;
	struct memory_sum sums[COUNT_OF(memory_keys)];
};

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static struct fdinfo_engine *engine_named(struct fdinfo *info, const char *name)
{
	for (size_t i = 0; i < info->engine_count; i++)
		if (!strcmp(info->engines[i].name, name))
			return &info->engines[i];
	if (info->engine_count == FDINFO_MAX_ENGINES || strlen(name) >= FDINFO_NAME_SIZE)
		return NULL;

	struct fdinfo_engine *engine = &info->engines[info->engine_count++];
	*engine = (struct fdinfo_engine){ .capacity = 1 };
	memcpy(engine->name, name, strlen(name));
	return engine;
}

/* Returns whether the key is an engine's. The longer of two prefixes is tried first. */
static bool take_engine(struct fdinfo *info, const char *key, uint64_t value, const char *unit)
{
	struct fdinfo_engine *engine;
	const char *name;

	if ((name = after(key, "engine-capacity-"))) {
		if (value && (engine = engine_named(info, name)))
			engine->capacity = value;
	} else if ((name = after(key, "engine-"))) {
		if ((!strcmp(unit, "ns") || !value) && (engine = engine_named(info, name))) {
			engine->busy_ns = value;
			engine->has_ns = true;
		}
	} else if ((name = after(key, "cycles-"))) {
		if ((engine = engine_named(info, name))) {
			engine->cycles = value;
			engine->has_cycles = true;
		}
	} else if ((name = after(key, "total-cycles-"))) {
		if ((engine = engine_named(info, name))) {
			engine->total_cycles = value;
			engine->has_total_cycles = true;
		}
	}
	return name;
}

static void take_memory(struct memory_sum *sum, const char *region, uint64_t value,
			const char *unit)
{
	/* Stolen memory is the system's, even where Meteor Lake names it stolen-local0. */
	bool on_device = after(region, "vram") || after(region, "local");
	uint64_t *total = on_device ? &sum->device_bytes : &sum->host_bytes;
	uint64_t scale = !strcmp(unit, "MiB") ? 1 << 20 : !strcmp(unit, "KiB") ? 1 << 10 : !*unit;

	/* amdgpu counts these small on-chip stores in units of its own. */
	if (!scale || !strcmp(region, "gds") || !strcmp(region, "gws") || !strcmp(region, "oa") ||
	    __builtin_mul_overflow(value, scale, &value) ||
	    __builtin_add_overflow(value, *total, &value))
		return;
	*total = value;
	sum->seen = true;
	sum->has_device |= on_device;
}

/* The key is without its "drm-". */
static void take_pair(struct parse *p, const char *key, const char *text)
{
	const char *unit = text + strspn(text, "0123456789");
	uint64_t value;

	unit += strspn(unit, BLANKS);
	if (!strcmp(key, "driver")) {
		snprintf(p->info->driver, FDINFO_NAME_SIZE, "%.31s", text);
	} else if (!strcmp(key, "pdev")) {
		snprintf(p->info->address, FDINFO_NAME_SIZE, "%.31s", text);
	} else if (!text_scan_uints(text, &value, 1)) {
		return;
	} else if (!strcmp(key, "client-id")) {
		p->info->client_id = value;
		p->has_id = true;
	} else if (!take_engine(p->info, key, value, unit)) {
		for (size_t i = 0; i < COUNT_OF(memory_keys); i++)
			if (after(key, memory_keys[i]))
				take_memory(&p->sums[i], key + strlen(memory_keys[i]), value, unit);
	}
}

static void take_line(struct parse *p, const char *start, size_t size)
{
	char line[160];

	while (size && strchr(BLANKS, start[size - 1]))
		size--;
	if (size >= sizeof(line))
		return;
	memcpy(line, start, size);
	line[size] = '\0';

	char *colon = strchr(line, ':');
	if (!colon || !after(line, "drm-"))
		return;
	*colon++ = '\0';
	take_pair(p, line + strlen("drm-"), colon + strspn(colon, BLANKS));
}

bool fdinfo_parse(const char *text, struct fdinfo *info)
{
	struct parse p = { .info = info };

	*info = (struct fdinfo){ 0 };
	while (*text) {
		size_t size = strcspn(text, "\n");

		take_line(&p, text, size);
		text += size + (text[size] == '\n');
	}
	for (size_t i = 0; i < COUNT_OF(p.sums) && !info->has_memory; i++) {
		const struct memory_sum *sum = &p.sums[i];

		info->has_memory = sum->seen;
		info->host_bytes = sum->host_bytes;
		info->device_bytes = sum->has_device ? sum->device_bytes : sum->host_bytes;
	}
	return *info->driver && p.has_id;
}
