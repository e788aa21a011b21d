#include "record/source/sampling/kernel_symbols.h"

#include <stdio.h>
#include <string.h>

/* The file gives no sizes, so a function lasts until the next symbol. Code that is loaded later
 * lies in the gaps, and this keeps most of it from getting the name of the function before. */
#define MAX_FUNCTION_SIZE 0x10000

struct kernel_symbol {
	uint64_t address;
	uint32_t name_at;
	bool is_code;
};

static int by_address(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	/* Of several names for one address, the last in this order is found. */
	return COMPARE(a->address, b->address) ?: COMPARE(a->is_code, b->is_code) ?: COMPARE(a->name_at, b->name_at);
}

/* "ADDRESS TYPE NAME", and a tab before the name of a module. */
static void add_line(struct kernel_symbols *k, char *line)
{
	char *at;
	uint64_t address = strtoull(line, &at, 16);

	if (!address || strlen(at) < strlen(" T x"))
		return;

	char *name = at + strlen(" T ");
	bool is_code = strchr("tTwW", at[1]);

	/* Padding before a function, which only costs memory. */
	if (!strncmp(name, "__pfx_", strlen("__pfx_")))
		return;
	name[strcspn(name, "\t\n")] = '\0';
	*ARRAY_ADD(k->symbols) =
		(struct kernel_symbol){ address, (uint32_t)k->names.size, is_code };
	if (is_code)
		bytes_add(&k->names, name, strlen(name) + 1);
}

void kernel_symbols_read(struct kernel_symbols *k, const char *path)
{
	FILE *file = fopen(path, "re");
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;

	if (!file)
		return;
	while (getline(&line, &capacity, file) > 0)
		add_line(k, line);
	fclose(file);
	ARRAY_SORT(k->symbols, by_address);
}

const char *kernel_symbols_find(const struct kernel_symbols *k, uint64_t address)
{
	size_t low = 0, high = k->symbols.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (k->symbols.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}

	const struct kernel_symbol *found = low ? &k->symbols.items[low - 1] : NULL;
	if (!found || !found->is_code || address - found->address >= MAX_FUNCTION_SIZE)
		return NULL;
	return (const char *)k->names.data + found->name_at;
}

void kernel_symbols_free(struct kernel_symbols *k)
{
	free(k->symbols.items);
	free(k->names.data);
	*k = (struct kernel_symbols){ 0 };
}
