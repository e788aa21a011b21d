/*
 * Most C++ functions have a mangled name that says it all. GCC writes none for static functions,
 * lambdas and what is in an anonymous namespace, so those are spelled from the entries around them.
 */
#include "symdiff/symbolize/die_name.h"

#include <dwarf.h>
#include <stdio.h>

#include "common/base/bytes.h"
#include "symdiff/symbolize/demangle.h"

#define MAX_LINKS 16 /* a damaged file may refer in a circle */
#define MAX_NAME_SIZE 4096
#define NO_PARENT SIZE_MAX

struct nested {
	Dwarf_Die die;
	size_t parent;
	unsigned unnamed_children, ordinal; /* a type with no name is known by its place */
};

/* The namespaces, types and functions of a unit, in the order of the file. */
struct nesting {
	struct nested *items;
	size_t count, capacity;
};

struct type_spelling {
	struct die_namer *namer;
	struct bytes text;
	int depth;
};

static bool is_record(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static void read_nesting(struct nesting *n, Dwarf_Die *outer, size_t parent, int depth)
{
	Dwarf_Die die;

	for (int rc = dwarf_child(outer, &die); !rc && depth < DIE_MAX_DEPTH;
	     rc = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_lexical_block)
			read_nesting(n, &die, parent, depth + 1);
		if (!is_record(tag) && tag != DW_TAG_namespace && tag != DW_TAG_subprogram)
			continue;

		unsigned ordinal = 0;
		if (parent != NO_PARENT && is_record(tag) && !dwarf_diename(&die))
			ordinal = ++n->items[parent].unnamed_children;
		*ARRAY_ADD(*n) =
			(struct nested){ .die = die, .parent = parent, .ordinal = ordinal };
		read_nesting(n, &die, n->count - 1, depth + 1);
	}
}

static int compare_with_nested(const void *key, const void *item)
{
	const char *a = key, *b = ((const struct nested *)item)->die.addr;

	return COMPARE(a, b);
}

/* The entry's place, and in *parent that of the one around it. Either may be NULL. */
static const struct nested *find_nested(struct die_namer *namer, Dwarf_Die *die,
					struct nested **parent)
{
	size_t index = names_add_bytes(&namer->units, &die->cu, sizeof(die->cu));
	Dwarf_Die unit;

	if (index == namer->nestings.count) {
		struct nesting *added = ARRAY_ADD(namer->nestings);

		if (dwarf_diecu(die, &unit, NULL, NULL))
			read_nesting(added, &unit, NO_PARENT, 0);
	}

	const struct nesting *n = &namer->nestings.items[index];
	const struct nested *found = n->count ? bsearch(die->addr, n->items, n->count,
							sizeof(*n->items), compare_with_nested)
					      : NULL;
	*parent = found && found->parent != NO_PARENT ? &n->items[found->parent] : NULL;
	return found;
}

static bool follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *to)
{
	Dwarf_Attribute link;

	return dwarf_attr(die, attribute, &link) && dwarf_formref_die(&link, to);
}

/* Only the declaration lies inside the class or namespace. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	for (int i = 0; i < MAX_LINKS; i++)
		if (!follow(&die, DW_AT_abstract_origin, &die) &&
		    !follow(&die, DW_AT_specification, &die))
			break;
	return die;
}

static const char *text_of(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute value;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));
}

static char *from_mangled_name(Dwarf_Die *die)
{
	const char *mangled = text_of(die, DW_AT_linkage_name);

	if (!mangled)
		mangled = text_of(die, DW_AT_MIPS_linkage_name);
	/* In C it is an alias for the assembler, such as __GI___libc_malloc. */
	if (!mangled || (strncmp(mangled, "_Z", 2) != 0 && strncmp(mangled, "_R", 2) != 0))
		return NULL;
	return demangle_function(mangled, text_of(die, DW_AT_name));
}

static void spell(struct type_spelling *s, const char *text)
{
	bytes_add(&s->text, text, strlen(text));
}

static bool may_go_deeper(const struct type_spelling *s)
{
	return s->depth < MAX_LINKS && s->text.size < MAX_NAME_SIZE;
}

static void spell_qualified(struct type_spelling *s, Dwarf_Die *entry);

/* The type that an entry has or refers to. */
static void spell_type_of(struct type_spelling *s, Dwarf_Die *die)
{
	static const struct {
		int tag;
		const char *suffix;
	} wrappers[] = {
		{ DW_TAG_pointer_type, "*" },
		{ DW_TAG_reference_type, "&" },
		{ DW_TAG_rvalue_reference_type, "&&" },
		{ DW_TAG_const_type, " const" },
		{ DW_TAG_volatile_type, " volatile" },
		{ DW_TAG_restrict_type, "" },
		{ DW_TAG_array_type, "[]" },
		{ DW_TAG_subroutine_type, "()" },
	};
	Dwarf_Die type;
	size_t i = 0;

	if (!may_go_deeper(s) || !follow(die, DW_AT_type, &type)) {
		spell(s, may_go_deeper(s) ? "void" : "...");
		return;
	}
	while (i < COUNT_OF(wrappers) && wrappers[i].tag != dwarf_tag(&type))
		i++;
	s->depth++;
	if (i < COUNT_OF(wrappers)) {
		spell_type_of(s, &type);
		spell(s, wrappers[i].suffix);
	} else {
		spell_qualified(s, &type);
	}
	s->depth--;
}

static void spell_parameters(struct type_spelling *s, Dwarf_Die *function)
{
	const char *separator = "";
	Dwarf_Die die;

	spell(s, "(");
	for (int rc = dwarf_child(function, &die); !rc; rc = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) != DW_TAG_formal_parameter ||
		    dwarf_hasattr(&die, DW_AT_artificial))
			continue;
		spell(s, separator);
		spell_type_of(s, &die);
		separator = ", ";
	}
	spell(s, ")");
}

static void spell_own_name(struct type_spelling *s, Dwarf_Die *die, const struct nested *place)
{
	const char *name = text_of(die, DW_AT_name);
	int tag = dwarf_tag(die);
	char numbered[32];

	if (!name) {
		snprintf(numbered, sizeof(numbered), "{unnamed#%u}", place ? place->ordinal : 0);
		name = tag == DW_TAG_namespace ? "(anonymous namespace)" : numbered;
	}
	spell(s, name);
}

static void spell_qualified(struct type_spelling *s, Dwarf_Die *entry)
{
	Dwarf_Die die = declaration_of(*entry);
	bool is_function = dwarf_tag(&die) == DW_TAG_subprogram;
	char *whole = is_function ? from_mangled_name(&die) : NULL;

	if (whole) {
		spell(s, whole);
		free(whole);
		return;
	}

	struct nested *parent;
	const struct nested *place = find_nested(s->namer, &die, &parent);
	if (parent && may_go_deeper(s)) {
		s->depth++;
		spell_qualified(s, &parent->die);
		s->depth--;
		spell(s, "::");
	}
	spell_own_name(s, &die, place);
	/* An external function with no mangled name is extern "C", and has no overloads. */
	if (is_function && (parent || !dwarf_hasattr(&die, DW_AT_external)))
		spell_parameters(s, &die);
}

static bool is_cplusplus(Dwarf_Die *die)
{
	Dwarf_Die unit;

	switch (dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1) {
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		return true;
	default:
		return false;
	}
}

char *die_function_name(struct die_namer *namer, Dwarf_Die *function)
{
	char *whole = from_mangled_name(function);
	const char *name = whole ? NULL : text_of(function, DW_AT_name);

	if (!name)
		return whole;

	/* A unit that dwz has shared names no language. */
	Dwarf_Die declaration = declaration_of(*function);
	if (!is_cplusplus(&declaration) && !is_cplusplus(function))
		return demangle_function(name, NULL);

	struct type_spelling s = { .namer = namer };
	spell_qualified(&s, &declaration);
	bytes_add(&s.text, "", 1);
	return (char *)s.text.data;
}

void die_namer_free(struct die_namer *namer)
{
	for (size_t i = 0; i < namer->nestings.count; i++)
		free(namer->nestings.items[i].items);
	free(namer->nestings.items);
	names_clear(&namer->units);
}
