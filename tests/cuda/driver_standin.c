/*
 * A stand-in libcuda. STANDIN_DEVICES lists the process's GPUs, each as UUID@ADDRESS with the UUID
 * in bare hex, and STANDIN_DRIVER is the version of CUDA that the driver is for.
 */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/cuda/cupti_standin.h"

#define NOT_INITIALIZED 3

CUDA_FUNCTIONS(DECLARE_FUNCTION)
int cuInit(unsigned flags);

static atomic_bool is_initialized;

/* NULL past the last. */
static const char *device_text(int device)
{
	const char *text = getenv("STANDIN_DEVICES") ?: "@";

	while (text && device--)
		text = strchr(text + 1, ',');
	return text ? text + (*text == ',') : NULL;
}

int cuInit(unsigned flags)
{
	const char *path = getenv("CUDA_INJECTION64_PATH");
	void *library = path ? dlopen(path, RTLD_LAZY) : NULL;

	if (library)
		((int (*)(void))dlsym(library, "InitializeInjection"))();
	is_initialized = true;
	return 0;
}

int cuDriverGetVersion(int *version)
{
	*version = (int)strtol(getenv("STANDIN_DRIVER") ?: "13000", NULL, 10);
	return 0;
}

int cuDeviceGetCount(int *count)
{
	for (*count = 0; device_text(*count);)
		++*count;
	return is_initialized ? 0 : NOT_INITIALIZED;
}

int cuDeviceGet(int *device, int number)
{
	*device = number;
	return 0;
}

int cuDeviceGetUuid(uint8_t *uuid, int device)
{
	const char *hex = device_text(device);

	for (size_t i = 0; i < strcspn(hex, "@") / 2; i++)
		uuid[i] = (uint8_t)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
	return 0;
}

int cuDeviceGetPCIBusId(char *text, int size, int device)
{
	const char *address = strchr(device_text(device), '@') + 1;

	snprintf(text, (size_t)size, "%.*s", (int)strcspn(address, ","), address);
	return 0;
}
