/* One ELF file: who it is, where its code lies, and where its debug information went. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

#include "common/log/model.h"
#include "symdiff/symbolize/intervals.h"

struct elf_file {
	char *path;
	int fd;
	Elf *elf;
	GElf_Ehdr header;
	char *build_id;		    /* in hex, or "crc32:HEX" of the content where it has none */
	ARRAY(GElf_Phdr) segments;  /* the executable ones */
	struct intervals code;	    /* executable sections by their index, or else the segments */
	bool has_dwarf, debug_only; /* debug_only: the code itself was left out */
};

struct elf_file *elf_file_open(const char *path, struct error *err);
/* Accepts NULL. */
void elf_file_close(struct elf_file *f);

/* Is it the file that a mapping's build id was taken from? */
bool elf_file_has_id(const struct elf_file *f, const char *build_id);
/* Turns an address under a mapping into the file's own. False if the file has no code there. */
bool elf_file_address(const struct elf_file *f, const struct mapping *mapping, uint64_t *address);
/* "" if there is no such section. */
const char *elf_file_section_name(const struct elf_file *f, size_t index);

/* The folders are NULL-terminated. These only look on this machine, and give NULL if they find
 * nothing. */
struct elf_file *elf_file_find_by_id(const char *build_id, const char *const *debug_folders);
struct elf_file *elf_file_find_debug(const struct elf_file *f, const char *const *debug_folders);
