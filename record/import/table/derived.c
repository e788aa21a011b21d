#include "record/import/table/derived.h"

#include <strings.h>

#include "common/base/clock.h"
#include "common/value/throttle.h"

static bool has_flag(const struct plan *p, size_t column, unsigned flag)
{
	return p->columns.items[column].rule->flags & flag;
}

static size_t mask_column(const struct plan *p)
{
	for (size_t i = 0; i < p->columns.count; i++)
		if (has_flag(p, i, RULE_REASONS) && !p->columns.items[i].rule->reason)
			return i;
	return NAMES_NONE;
}

struct stream derived_stream(const struct plan *p, const struct dialect *dialect)
{
	if (p->derives == RULE_REASONS)
		return (struct stream){ .name = "throttle",
					.kind = KIND_STATE,
					.caveat = mask_column(p) == NAMES_NONE
							  ? "of only the reasons that were queried"
							  : NULL };
	return (struct stream){ .name = p->derives == RULE_ENGINE ? "util" : "fps",
				.unit = p->derives == RULE_ENGINE ? "%" : "fps",
				.kind = KIND_WINDOW_MEAN,
				.flags = dialect->is_unbroken ? STREAM_UNBROKEN : 0 };
}

static bool find_busiest(const struct plan *p, const struct parsed_cell *cells,
			 struct number *busiest)
{
	bool found = false;

	for (size_t i = 0; i < p->columns.count; i++) {
		if (has_flag(p, i, RULE_ENGINE) && cells[i].type == CELL_NUMBER &&
		    (!found || number_difference(cells[i].value, *busiest) > 0)) {
			*busiest = cells[i].value;
			found = true;
		}
	}
	return found;
}

static bool find_fps(const struct plan *p, const struct parsed_cell *cells, struct number *fps)
{
	int64_t unit = unit_ns(p->columns.items[p->interval].heading.unit), frame_ns;

	if (cells[p->interval].type != CELL_NUMBER ||
	    !stamp_from_number(cells[p->interval].value, unit, &frame_ns) || frame_ns <= 0)
		return false;
	/* With nine decimals, so that a mean is exact to the digits that are printed. */
	*fps = number_decimal((uint64_t)((NS_PER_S * NS_PER_S + frame_ns / 2) / frame_ns), -9);
	return true;
}

/* nvidia-smi prints the mask in hex and dcgmi in decimal. Without it, each reason has a column. */
static bool find_reasons(const struct plan *p, const struct text_row *row, uint64_t *bits)
{
	size_t mask = mask_column(p);
	bool found = false;

	if (mask != NAMES_NONE) {
		const char *text = row->cells.items[mask];
		char *end;

		*bits = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
		/* More bits than that are a sentinel's. */
		return end > text && !*end && *bits <= UINT16_MAX;
	}
	*bits = 0;
	for (size_t i = 0; i < p->columns.count; i++) {
		if (!has_flag(p, i, RULE_REASONS))
			continue;
		if (!strcasecmp(row->cells.items[i], "Active"))
			*bits |= p->columns.items[i].rule->reason;
		found |= *bits || !strcasecmp(row->cells.items[i], "Not Active");
	}
	return found;
}

void derived_put(const struct plan *p, const struct text_row *row, const struct parsed_cell *cells,
		 struct row_writer *writer, uint32_t stream)
{
	char name[THROTTLE_NAME_SIZE];
	struct number value;
	uint64_t bits;

	if (p->derives == RULE_REASONS && find_reasons(p, row, &bits)) {
		throttle_name(bits, name, sizeof(name));
		row_writer_state(writer, stream, name);
	} else if ((p->derives == RULE_ENGINE && find_busiest(p, cells, &value)) ||
		   (p->derives == RULE_FRAME && find_fps(p, cells, &value))) {
		row_writer_value(writer, stream, value);
	} else {
		row_writer_missing(writer, stream, MISSING_UNKNOWN);
	}
}
