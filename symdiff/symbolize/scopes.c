#include "symdiff/symbolize/scopes.h"

#include <dwarf.h>

#include "symdiff/symbolize/die_name.h"

void die_add_ranges(struct intervals *to, Dwarf_Die *die, const struct intervals *code,
		    size_t value)
{
	Dwarf_Addr base, low, high;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
		if (intervals_find(code, low))
			intervals_add(to, low, high, value);
}

/* Returns its index, or SCOPE_NONE if it has no code. */
static size_t add_scope(struct scopes *s, Dwarf_Die *die, size_t caller,
			const struct intervals *code)
{
	struct intervals *ranges = caller == SCOPE_NONE ? &s->functions : &s->inlined;
	size_t known = ranges->count;

	die_add_ranges(ranges, die, code, s->all.count);
	if (ranges->count == known && caller == SCOPE_NONE)
		return SCOPE_NONE;
	*ARRAY_ADD(s->all) = (struct dwarf_scope){ .die = *die,
						   .caller = caller,
						   .first_range = s->inlined.count };
	return s->all.count - 1;
}

static void read_children(struct scopes *s, Dwarf_Die *parent, size_t caller,
			  const struct intervals *code, int depth)
{
	Dwarf_Die die;

	for (int rc = dwarf_child(parent, &die); !rc && depth < DIE_MAX_DEPTH;
	     rc = dwarf_siblingof(&die, &die)) {
		size_t inner = caller;

		switch (dwarf_tag(&die)) {
		case DW_TAG_subprogram:
			if (dwarf_hasattr(&die, DW_AT_declaration))
				continue;
			inner = add_scope(s, &die, SCOPE_NONE, code);
			break;
		case DW_TAG_inlined_subroutine:
			if (caller == SCOPE_NONE)
				continue;
			inner = add_scope(s, &die, caller, code);
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_try_block:
		case DW_TAG_catch_block:
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_structure_type:
		case DW_TAG_class_type:
		case DW_TAG_union_type:
			break;
		default:
			continue;
		}
		read_children(s, &die, inner, code, depth + 1);
		if (inner != caller && inner != SCOPE_NONE)
			s->all.items[inner].end_range = s->inlined.count;
	}
}

void scopes_read(struct scopes *s, Dwarf_Die *unit, const struct intervals *code)
{
	read_children(s, unit, SCOPE_NONE, code, 0);
	intervals_sort(&s->functions);
}

size_t scopes_find(const struct scopes *s, uint64_t address)
{
	const struct interval *range = intervals_find(&s->functions, address);

	if (!range)
		return SCOPE_NONE;

	const struct dwarf_scope *function = &s->all.items[range->value];
	for (size_t i = function->end_range; i > function->first_range; i--) {
		const struct interval *inlined = &s->inlined.items[i - 1];

		if (address - inlined->low < inlined->high - inlined->low)
			return inlined->value;
	}
	return range->value;
}

void scopes_free(struct scopes *s)
{
	free(s->all.items);
	free(s->functions.items);
	free(s->inlined.items);
}
