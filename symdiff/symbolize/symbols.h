/* The functions of a symbol table, for code that DWARF does not describe. */
#pragma once

#include "symdiff/symbolize/elf_file.h"

struct symbols;

/* From .symtab, or else .dynsym. The files must outlive the result; `debug` may be NULL. */
struct symbols *symbols_read(const struct elf_file *f, const struct elf_file *debug);
/* Accepts NULL. */
void symbols_free(struct symbols *s);
/* The demangled name, or NULL. *file is "" unless it is needed to tell two static functions of one
 * name apart. Both last as long as the symbols. */
const char *symbols_find(struct symbols *s, uint64_t address, const char **file);
