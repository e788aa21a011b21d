#include "symdiff/symbolize/symbols.h"

#include "common/base/intern.h"
#include "symdiff/symbolize/demangle.h"

struct symbol {
	const char *raw_name;
	char *name;	  /* demangled on first use */
	const char *file; /* of a local symbol */
	uint64_t address, size;
	bool is_global;
};

struct static_name {
	const char *first_file;
	bool is_shared;
};

struct symbols {
	ARRAY(struct symbol) all;
	struct intervals ranges;
	struct names files, stems;
	ARRAY(struct static_name) statics; /* one for each stem */
};

static Elf_Scn *find_table(const struct elf_file *f, GElf_Word type, GElf_Shdr *section)
{
	for (Elf_Scn *at = NULL; f && (at = elf_nextscn(f->elf, at)) && gelf_getshdr(at, section);)
		if (section->sh_type == type)
			return at;
	return NULL;
}

/* The table holds no folders, so a second util.c becomes "util.c#2". */
static const char *add_file(struct symbols *s, const char *name)
{
	char *unique = xstrdup(name);

	for (int nth = 2; *name && names_find(&s->files, unique) != NAMES_NONE; nth++) {
		free(unique);
		unique = xasprintf("%s#%d", name, nth);
	}

	size_t index = names_add(&s->files, unique);
	free(unique);
	return s->files.items[index].text;
}

/* A name up to its first dot, which a function shares with its clones. */
static struct static_name *static_name_of(struct symbols *s, const struct symbol *symbol)
{
	size_t index = names_add_bytes(&s->stems, symbol->raw_name, strcspn(symbol->raw_name, "."));

	if (index == s->statics.count)
		*ARRAY_ADD(s->statics) = (struct static_name){ .first_file = symbol->file };
	return &s->statics.items[index];
}

static bool is_function(const GElf_Sym *entry, const char *name)
{
	int type = GELF_ST_TYPE(entry->st_info);

	if (entry->st_shndx == SHN_UNDEF || !*name)
		return false;
	/* Assembly often leaves out the type. A local one is a label, such as ARM's $x. */
	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE && GELF_ST_BIND(entry->st_info) != STB_LOCAL);
}

static void read_table(struct symbols *s, const struct elf_file *f, Elf_Scn *table, size_t strings)
{
	Elf_Data *data = elf_getdata(table, NULL);
	/* The lowest bit marks Thumb code. */
	uint64_t address_mask = f->header.e_machine == EM_ARM ? ~UINT64_C(1) : UINT64_MAX;
	const char *file = "";
	GElf_Sym entry;

	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		const char *name = elf_strptr(f->elf, strings, entry.st_name);
		bool is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL;

		if (name && GELF_ST_TYPE(entry.st_info) == STT_FILE)
			file = add_file(s, name);
		if (!name || !is_function(&entry, name))
			continue;

		struct symbol *symbol = ARRAY_ADD(s->all);
		*symbol = (struct symbol){ .raw_name = name,
					   .file = is_global ? "" : file,
					   .address = entry.st_value & address_mask,
					   .size = entry.st_size,
					   .is_global = is_global };
		if (*symbol->file) {
			struct static_name *known = static_name_of(s, symbol);

			known->is_shared |= known->first_file != file;
		}
	}
}

/* By address, and the best of a function's aliases first. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (!a->size != !b->size)
		return a->size ? -1 : 1;
	if (a->is_global != b->is_global)
		return a->is_global ? -1 : 1;

	size_t a_marks = strspn(a->raw_name, "_"), b_marks = strspn(b->raw_name, "_");
	if (a_marks != b_marks)
		return a_marks < b_marks ? -1 : 1;
	return strcmp(a->raw_name, b->raw_name);
}

/* A symbol with no size reaches to the next, but only in a table that lists every function. */
static void add_ranges(struct symbols *s, const struct elf_file *f, bool is_complete)
{
	uint64_t covered = 0;

	for (size_t i = 0, next = 0; i < s->all.count; i = next) {
		const struct symbol *symbol = &s->all.items[i];
		const struct interval *section = intervals_find(&f->code, symbol->address);
		uint64_t end = symbol->address + symbol->size;

		while (next < s->all.count && s->all.items[next].address == symbol->address)
			next++;
		if (!section)
			continue;
		if (!symbol->size && is_complete && symbol->address >= covered)
			end = next < s->all.count && s->all.items[next].address < section->high
				      ? s->all.items[next].address
				      : section->high;
		intervals_add(&s->ranges, symbol->address, end, i);
		covered = end > covered ? end : covered;
	}
	intervals_sort(&s->ranges);
}

struct symbols *symbols_read(const struct elf_file *f, const struct elf_file *debug)
{
	struct symbols *s = xcalloc(1, sizeof(*s));
	GElf_Shdr section = { 0 };
	Elf_Scn *table = find_table(debug, SHT_SYMTAB, &section);

	if (table)
		f = debug;
	else if (!(table = find_table(f, SHT_SYMTAB, &section)))
		table = find_table(f, SHT_DYNSYM, &section);
	if (table)
		read_table(s, f, table, section.sh_link);
	if (!s->all.count)
		return s;
	qsort(s->all.items, s->all.count, sizeof(*s->all.items), compare_symbols);
	add_ranges(s, f, section.sh_type == SHT_SYMTAB);
	return s;
}

void symbols_free(struct symbols *s)
{
	if (!s)
		return;
	for (size_t i = 0; i < s->all.count; i++)
		free(s->all.items[i].name);
	free(s->all.items);
	free(s->ranges.items);
	free(s->statics.items);
	names_clear(&s->files);
	names_clear(&s->stems);
	free(s);
}

const char *symbols_find(struct symbols *s, uint64_t address, const char **file)
{
	const struct interval *range = intervals_find(&s->ranges, address);

	if (!range)
		return NULL;

	struct symbol *symbol = &s->all.items[range->value];
	if (!symbol->name) {
		symbol->name = demangle_function(symbol->raw_name, NULL);
		if (*symbol->file && !static_name_of(s, symbol)->is_shared)
			symbol->file = "";
	}
	*file = symbol->file;
	return symbol->name;
}
