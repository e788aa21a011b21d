/*
 * Looks addresses up in a file's DWARF. A compilation unit is read when an address first falls in
 * it. Only libdw is used, and not libdwfl, which would ask debuginfod servers for files.
 */
#pragma once

#include "symdiff/symbolize/elf_file.h"
#include "symdiff/symbolize/place.h"

struct debug_info;

/* The file must outlive the result. */
struct debug_info *debug_info_open(const struct elf_file *f, struct error *err);
/* Accepts NULL. */
void debug_info_close(struct debug_info *d);
/* Adds to `places`. Where there is a line but no function, it adds one place with no function. */
void debug_info_find(struct debug_info *d, uint64_t address, struct places *places);
