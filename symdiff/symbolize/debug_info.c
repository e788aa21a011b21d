#include "symdiff/symbolize/debug_info.h"

#include <dwarf.h>

#include "symdiff/symbolize/die_name.h"
#include "symdiff/symbolize/scopes.h"
#include "symdiff/symbolize/source_path.h"

struct unit {
	Dwarf_Die die;
	Dwarf_Die entries; /* the same, or with -gsplit-dwarf the unit in its .dwo file */
	bool is_read;
	struct scopes scopes;
};

/* Strings that were made from something of libdw's, by its address. */
struct string_cache {
	struct names keys;
	ARRAY(char *) strings;
};

struct debug_info {
	const struct elf_file *file;
	Dwarf *dwarf;
	ARRAY(struct unit) units;
	struct intervals unit_ranges;
	struct source_roots roots;
	struct die_namer namer;
	struct string_cache functions, files;
};

/* Where the key's string is kept; NULL is there at first. Good until the next call. */
static char **cache_slot(struct string_cache *cache, const void *key)
{
	size_t index = names_add_bytes(&cache->keys, &key, sizeof(key));

	return index < cache->strings.count ? &cache->strings.items[index]
					    : ARRAY_ADD(cache->strings);
}

static void cache_free(struct string_cache *cache)
{
	ARRAY_FREE_ALL(cache->strings);
	names_clear(&cache->keys);
}

static const char *compiler_folder(Dwarf_Die *unit)
{
	Dwarf_Attribute folder;

	return dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &folder));
}

static void add_unit(struct debug_info *d, Dwarf_Die *die, Dwarf_Die *entries)
{
	const char *source = dwarf_diename(entries);

	/* LTO's own units are "<artificial>". */
	if (source && *source != '<')
		source_roots_add_unit(&d->roots, compiler_folder(die), source);
	/* Clang writes no .debug_aranges, so the units themselves are asked. */
	die_add_ranges(&d->unit_ranges, die, &d->file->code, d->units.count);
	*ARRAY_ADD(d->units) = (struct unit){ .die = *die, .entries = *entries };
}

struct debug_info *debug_info_open(const struct elf_file *f, struct error *err)
{
	struct debug_info *d = xcalloc(1, sizeof(*d));
	Dwarf_Die die, split;
	uint8_t type;

	d->file = f;
	d->dwarf = dwarf_begin_elf(f->elf, DWARF_C_READ, NULL);
	for (Dwarf_CU *cu = NULL;
	     d->dwarf && !dwarf_get_units(d->dwarf, cu, &cu, NULL, &type, &die, &split);)
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			add_unit(d, &die, split.addr ? &split : &die);
	intervals_sort(&d->unit_ranges);
	if (d->units.count)
		return d;
	error_set(err, STATUS_FAILED, "cannot read the debug information in %s: %s", f->path,
		  dwarf_errmsg(-1));
	debug_info_close(d);
	return NULL;
}

void debug_info_close(struct debug_info *d)
{
	if (!d)
		return;
	for (size_t i = 0; i < d->units.count; i++)
		scopes_free(&d->units.items[i].scopes);
	free(d->units.items);
	free(d->unit_ranges.items);
	source_roots_free(&d->roots);
	die_namer_free(&d->namer);
	cache_free(&d->functions);
	cache_free(&d->files);
	dwarf_end(d->dwarf);
	free(d);
}

static const char *short_path(struct debug_info *d, Dwarf_Die *unit, const char *path)
{
	if (!path)
		return "";

	char **slot = cache_slot(&d->files, path);
	if (!*slot)
		*slot = source_path_shorten(&d->roots, compiler_folder(unit), path);
	return *slot;
}

/* The file that an attribute numbers, in the attribute's own unit, which LTO makes another than the
 * entry's. dwarf_decl_file() takes 0 for none, but in DWARF 5 that is the main file. */
static const char *numbered_file(struct debug_info *d, Dwarf_Attribute *attribute)
{
	Dwarf_Word number;
	Dwarf_Half version;
	Dwarf_Files *files;
	Dwarf_Die unit;
	size_t count;

	if (dwarf_formudata(attribute, &number) ||
	    !dwarf_cu_die(attribute->cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!number && version < 5) || dwarf_getsrcfiles(&unit, &files, &count))
		return "";
	return short_path(d, &unit, dwarf_filesrc(files, number, NULL, NULL));
}

static const char *function_name(struct debug_info *d, Dwarf_Die *die)
{
	Dwarf_Attribute link;
	Dwarf_Die origin;

	/* All the copies of an inlined function share one name. */
	if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &link), &origin))
		origin = *die;

	char **slot = cache_slot(&d->functions, origin.addr);
	if (!*slot)
		*slot = die_function_name(&d->namer, die);
	return *slot ? *slot : "";
}

static void describe_scope(struct debug_info *d, struct dwarf_scope *scope)
{
	Dwarf_Attribute value;
	Dwarf_Word line;

	scope->function = function_name(d, &scope->die);
	scope->file = numbered_file(d, dwarf_attr_integrate(&scope->die, DW_AT_decl_file, &value));
	scope->call_file = numbered_file(d, dwarf_attr(&scope->die, DW_AT_call_file, &value));
	if (!dwarf_formudata(dwarf_attr(&scope->die, DW_AT_call_line, &value), &line))
		scope->call_line = (uint32_t)line;
}

static struct place line_at(struct debug_info *d, struct unit *unit, uint64_t address)
{
	struct place place = { .function = "", .function_file = "", .file = "" };
	Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
	int line;

	if (row && !dwarf_lineno(row, &line)) {
		place.file = short_path(d, &unit->die, dwarf_linesrc(row, NULL, NULL));
		place.line = (uint32_t)line;
	}
	return place;
}

void debug_info_find(struct debug_info *d, uint64_t address, struct places *places)
{
	const struct interval *range = intervals_find(&d->unit_ranges, address);

	if (!range)
		return;

	struct unit *unit = &d->units.items[range->value];
	if (!unit->is_read)
		scopes_read(&unit->scopes, &unit->entries, &d->file->code);
	unit->is_read = true;

	struct place place = line_at(d, unit, address);
	size_t index = scopes_find(&unit->scopes, address);
	if (index == SCOPE_NONE && place.line)
		*ARRAY_ADD(*places) = place;
	while (index != SCOPE_NONE) {
		struct dwarf_scope *scope = &unit->scopes.all.items[index];

		if (!scope->function)
			describe_scope(d, scope);
		place.function = scope->function;
		place.function_file = scope->file;
		*ARRAY_ADD(*places) = place;
		place.file = scope->call_file;
		place.line = scope->call_line;
		index = scope->caller;
	}
}
