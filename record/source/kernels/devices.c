#include "record/source/kernels/devices.h"

#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "record/source/core/setup.h"

#define UUID_TEXT_SIZE 40

void expect_launches_on_gpus(const struct source *src)
{
	const struct source_set *set = src->slot->set;

	log_expect_launches(src->run->log, &(struct launch_device){ 0 });
	for (size_t i = 0; i < set->infos.count; i++) {
		const struct user_tag *info = &set->infos.items[i];

		if (fnmatch("gpu[0-9]*.driver", info->key, 0) || fnmatch("nvidia*", info->value, 0))
			continue;

		AUTO_FREE char *name = xstrndup(info->key, strcspn(info->key, "."));
		AUTO_FREE char *prefix = xasprintf("%s.", name);
		const struct launch_device gpu = { .name = name,
						   .flags = DEVICE_HAS_STARTS | DEVICE_HAS_CALLS };
		if (setup_may_want(src->setup, prefix))
			log_expect_launches(src->run->log, &gpu);
	}
}

/* As in 8f6a3c1e-0000-4000-8000-0123456789ab. */
static void format_uuid(char text[UUID_TEXT_SIZE], const uint8_t uuid[16])
{
	for (int i = 0; i < 16; i++)
		text += sprintf(text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x",
				uuid[i]);
}

/* The GPU source has put what it knows in the provenance, under keys such as gpu0.uuid. NVML puts
 * GPU- or MIG- before a UUID, so only the ends are compared. */
static int find_gpu(const struct source_set *set, const char *key_glob, const char *value_end)
{
	for (size_t i = 0; *value_end && i < set->infos.count; i++) {
		const struct user_tag *info = &set->infos.items[i];
		size_t size = strlen(info->value), end_size = strlen(value_end);

		if (!fnmatch(key_glob, info->key, 0) && size >= end_size &&
		    !strcasecmp(info->value + size - end_size, value_end))
			return (int)strtol(info->key + strlen("gpu"), NULL, 10);
	}
	return NO_GPU;
}

int gpu_number_of(const struct source *src, const struct device_item *device)
{
	AUTO_FREE char *address = xstrndup(device->address, sizeof(device->address));
	char uuid[UUID_TEXT_SIZE];

	format_uuid(uuid, device->uuid);

	int number = find_gpu(src->slot->set, "gpu[0-9]*.uuid", uuid);
	return number != NO_GPU ? number : find_gpu(src->slot->set, "gpu[0-9]*.address", address);
}
