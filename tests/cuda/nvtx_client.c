#include "tests/cuda/nvtx_client.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "record/inject/nvtx_abi.h"

#define TABLE_SIZE 16

static nvtx_function core[TABLE_SIZE], core2[TABLE_SIZE];

static int get_table(int module, nvtx_function ***table, unsigned *size)
{
	static nvtx_function *places[TABLE_SIZE];

	for (int i = 0; i < TABLE_SIZE; i++)
		places[i] = module == NVTX_MODULE_CORE ? &core[i] : &core2[i];
	*table = places;
	*size = TABLE_SIZE;
	return 1;
}

static const void *get_export_table(uint32_t id)
{
	static const struct nvtx_callbacks callbacks = { sizeof(callbacks), get_table };

	return id == NVTX_TABLE_OF_CALLBACKS ? &callbacks : NULL;
}

void nvtx_load(void)
{
	const char *path = getenv("NVTX_INJECTION64_PATH");
	void *library = path ? dlopen(path, RTLD_LAZY) : NULL;
	__typeof__(InitializeInjectionNvtx2) *initialize =
		library ? dlsym(library, "InitializeInjectionNvtx2") : NULL;

	if (initialize)
		initialize(get_export_table);
}

static const char *domain_named(const char *name)
{
	return ((const char *(*)(const char *))core2[NVTX_DOMAIN_CREATE_A])(name);
}

void nvtx_push(const char *domain, const char *text)
{
	const struct nvtx_event event = { .text_type = NVTX_TEXT_ASCII, .text = text };

	if (core[NVTX_PUSH_A] && !*domain)
		((int (*)(const char *))core[NVTX_PUSH_A])(text);
	else if (core2[NVTX_DOMAIN_PUSH])
		((int (*)(const char *, const struct nvtx_event *))core2[NVTX_DOMAIN_PUSH])(
			domain_named(domain), &event);
}

void nvtx_pop(const char *domain)
{
	if (core[NVTX_POP] && !*domain)
		((int (*)(void))core[NVTX_POP])();
	else if (core2[NVTX_DOMAIN_POP])
		((int (*)(const char *))core2[NVTX_DOMAIN_POP])(domain_named(domain));
}

uint64_t nvtx_start(const char *text)
{
	return core[NVTX_START_A] ? ((uint64_t(*)(const char *))core[NVTX_START_A])(text) : 0;
}

void nvtx_end(uint64_t id)
{
	if (core[NVTX_END])
		((void (*)(uint64_t))core[NVTX_END])(id);
}

void nvtx_mark(const char *text)
{
	if (core[NVTX_MARK_A])
		((void (*)(const char *))core[NVTX_MARK_A])(text);
}
