/* A program or library with all that names its code: DWARF, a debug file, the symbol tables. */
#pragma once

#include "symdiff/symbolize/elf_file.h"
#include "symdiff/symbolize/place.h"

/* Set the first two members and zero the rest, which is read when it is first needed. */
struct binary {
	struct elf_file *file; /* binary_close() closes it */
	const char *const *debug_folders;

	bool is_read;
	struct elf_file *debug_file;
	struct debug_info *debug_info;
	struct symbols *symbols;
	struct error trouble; /* why its DWARF was of no use, if it has a status */
};

/* The address is the file's own. Leaves `places` empty if nothing names it. */
void binary_find(struct binary *b, uint64_t address, struct places *places);
void binary_close(struct binary *b);

/* Words why a file has no code at an address that was to be its own. The caller frees it. */
char *binary_explain_stray(const struct binary *b, uint64_t address);
/* The same, for code that it has but does not name. */
char *binary_explain_unnamed(const struct binary *b);
