#include "symdiff/symbolize/binary.h"

#include <inttypes.h>
#include <string.h>

#include "symdiff/symbolize/debug_info.h"
#include "symdiff/symbolize/symbols.h"

/* No file is this large, and Linux loads a position-independent one above it. */
#define MIN_LOAD_ADDRESS (UINT64_C(1) << 30)

static void read_debug_info(struct binary *b)
{
	b->is_read = true;
	if (!b->file->has_dwarf)
		b->debug_file = elf_file_find_debug(b->file, b->debug_folders);

	const struct elf_file *source = b->debug_file ? b->debug_file : b->file;
	if (source->has_dwarf)
		b->debug_info = debug_info_open(source, &b->trouble);
}

/* NULL if there is none. The stubs for calls into libraries have no symbols. */
static const char *symbol_at(struct binary *b, uint64_t address, const char **file)
{
	const struct interval *section = intervals_find(&b->file->code, address);

	if (!b->symbols)
		b->symbols = symbols_read(b->file, b->debug_file);

	const char *name = symbols_find(b->symbols, address, file);
	if (!name && section &&
	    !strncmp(elf_file_section_name(b->file, section->value), ".plt", strlen(".plt")))
		return "[plt]";
	return name;
}

void binary_find(struct binary *b, uint64_t address, struct places *places)
{
	if (!b->is_read)
		read_debug_info(b);
	places->count = 0;
	if (b->debug_info)
		debug_info_find(b->debug_info, address, places);
	if (!places->count)
		*ARRAY_ADD(*places) = (struct place){ "", "", "", 0 };

	struct place outermost = places->items[places->count - 1];
	if (!*outermost.function) {
		outermost.function = symbol_at(b, address, &outermost.function_file);
		if (!*outermost.file)
			outermost.file = outermost.function_file;
	}

	/* An inlined call with no name counts as part of its caller. */
	size_t kept = 0;
	for (size_t i = 0; i + 1 < places->count; i++)
		if (*places->items[i].function)
			places->items[kept++] = places->items[i];
	places->items[kept] = outermost;
	places->count = outermost.function ? kept + 1 : 0;
}

void binary_close(struct binary *b)
{
	symbols_free(b->symbols);
	debug_info_close(b->debug_info);
	elf_file_close(b->debug_file);
	elf_file_close(b->file);
}

char *binary_explain_stray(const struct binary *b, uint64_t address)
{
	bool is_run_time = b->file->header.e_type == ET_DYN && address >= MIN_LOAD_ADDRESS;

	return xasprintf(
		"%s has no code at addresses such as 0x%" PRIx64 "; %s", b->file->path, address,
		is_run_time ? "it is position-independent (PIE), and a run-time address "
			      "must be rebased: subtract the load address (dladdr's dli_fbase)"
			    : "is it the binary that was sampled?");
}

char *binary_explain_unnamed(const struct binary *b)
{
	if (b->debug_info)
		return xasprintf("%s has no function at those addresses; is it the binary that was "
				 "sampled?",
				 b->file->path);
	return xasprintf("%s is stripped, and no debug file for it was found (see --debug-dir)",
			 b->file->path);
}
