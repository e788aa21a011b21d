#include "record/import/table/column_roles.h"

#include "record/import/table/keys.h"

#define MAX_UNIT_SIZE 12

static const struct column_rule no_rule = { .keys = "" };

static bool rule_matches(const struct column_rule *rule, const char *key, const char *unit)
{
	return key_matches(rule->keys, key) &&
	       (!rule->unit || !*unit || units_agree(rule->unit, unit));
}

const struct column_rule *rule_for(const struct dialect *dialect, const char *key, const char *unit)
{
	for (const struct column_rule *rule = dialect->rules; rule->keys; rule++)
		if (rule_matches(rule, key, unit))
			return rule;
	return &no_rule;
}

/* The same, with the rules' conditions on the rest of the table. */
static const struct column_rule *rule_in_table(const struct dialect *dialect,
					       const struct heading *h,
					       const struct csv_reader *reader, size_t column)
{
	for (const struct column_rule *rule = dialect->rules; rule->keys; rule++)
		if (rule_matches(rule, h->key, h->unit) &&
		    (!rule->beside || heading_find(&reader->header, rule->beside) != NAMES_NONE) &&
		    (!rule->first_cell ||
		     key_matches(rule->first_cell, reader->row.cells.items[column])))
			return rule;
	return &no_rule;
}

static void set_unit(struct column_plan *c, const char *unit)
{
	free(c->heading.unit);
	c->heading.unit = xstrdup(unit_known(unit) ? unit_known(unit) : unit);
}

/* The majority of a column's cells decides whether it is text, and its unit. */
static void study_cells(struct column_plan *c, const struct samples *samples, size_t column,
			char decimal)
{
	size_t numbers = 0, texts = 0, with_unit = 0, dates = 0;
	struct parsed_cell first_with_unit = { 0 };
	struct date d;

	for (size_t i = 0; i < samples->count; i++) {
		const char *text = samples->items[i].cells.items[column];
		struct parsed_cell cell = cell_read(text, decimal);

		texts += cell.type == CELL_TEXT;
		dates += cell.type == CELL_TEXT && date_parse(text, &d) && d.has_time;
		numbers += cell.type == CELL_NUMBER || cell.type == CELL_AMBIGUOUS;
		if (*cell.unit && !with_unit++)
			first_with_unit = cell;
	}
	c->has_numbers = numbers;
	c->is_text = texts > numbers;
	c->has_stream = dates <= samples->count / 2;
	if (!*c->heading.unit && !c->is_text && 2 * with_unit > numbers) {
		set_unit(c, first_with_unit.unit);
		c->needs_unit = true;
	}
}

static void plan_column(struct column_plan *c, const struct csv_reader *reader, size_t column,
			const struct samples *samples, const struct text_row *units,
			const struct dialect *dialect)
{
	const char *unit = units->cells.count ? units->cells.items[column] : "";

	*c = (struct column_plan){ .heading = heading_read(reader->header.cells.items[column]) };
	if (!*c->heading.unit && strlen(unit) <= MAX_UNIT_SIZE &&
	    cell_read(unit, 0).type == CELL_TEXT)
		set_unit(c, unit);
	study_cells(c, samples, column, reader->decimal);
	c->rule = rule_in_table(dialect, &c->heading, reader, column);
	c->caveat = c->rule->caveat;
	if (c->rule->unit) {
		set_unit(c, c->rule->unit);
		c->is_text = c->needs_unit = false;
	}
	c->is_text |= c->rule->kind == KIND_STATE || (c->rule->flags & RULE_TEXT);
	/* A first column with no name is the row's number, as pandas and R save it. */
	if ((c->rule->flags & RULE_NO_STREAM) ||
	    (!column && key_matches("unnamed_0", c->heading.key)) || (!column && !*c->heading.key))
		c->has_stream = false;
}

/* The column that matches the earliest rule with this flag. */
static size_t column_with_flag(const struct plan *p, unsigned flag)
{
	size_t best = NAMES_NONE;

	for (size_t i = 0; i < p->columns.count; i++)
		if ((p->columns.items[i].rule->flags & flag) &&
		    (best == NAMES_NONE || p->columns.items[i].rule < p->columns.items[best].rule))
			best = i;
	return best;
}

static size_t free_column(const struct plan *p, const char *keys)
{
	for (size_t i = 0; i < p->columns.count; i++)
		if (p->columns.items[i].has_stream &&
		    key_matches(keys, p->columns.items[i].heading.key))
			return i;
	return NAMES_NONE;
}

/* A column with a role of its own is no stream. */
static size_t take(struct plan *p, size_t column)
{
	if (column != NAMES_NONE)
		p->columns.items[column].has_stream = false;
	return column;
}

static bool is_text(const struct plan *p, size_t column)
{
	return column != NAMES_NONE && p->columns.items[column].is_text;
}

/* The columns of gpuresample's and gpudump's tables, and of tables like them. */
static void find_own_columns(struct plan *p)
{
	size_t phase = free_column(p, "phase"), value = free_column(p, "value");
	size_t metric =
		free_column(p, "stream|metric|metric_name|counter|event|sensor|variable|name");

	p->run = take(p, free_column(p, "run"));
	if (p->run != NAMES_NONE || is_text(p, phase))
		p->phase = take(p, phase);
	if (value != NAMES_NONE && is_text(p, metric)) {
		p->value = value;
		p->metric = take(p, metric);
		p->unit = take(p, free_column(p, "unit|units"));
	}
}

/* A column that holds only N/A leaves the standard stream name to a column that has values. */
static bool has_first_claim(const struct plan *p, const struct column_plan *c)
{
	for (size_t i = 0; i < p->columns.count; i++) {
		const struct column_plan *other = &p->columns.items[i];

		if (other->rule->live && other->has_numbers >= c->has_numbers &&
		    !strcmp(other->rule->live, c->rule->live) &&
		    (other->has_numbers > c->has_numbers || other->rule < c->rule ||
		     (other->rule == c->rule && other < c)))
			return false;
	}
	return true;
}

static void name_column(struct plan *p, size_t column, const struct dialect *dialect,
			struct names *taken)
{
	struct column_plan *c = &p->columns.items[column];
	char worked_out[RULE_NAME_SIZE] = "";

	if (dialect->name_column && !c->rule->live)
		dialect->name_column(c->heading.key, worked_out, &c->caveat);

	const char *name = *worked_out ? worked_out : c->heading.name;
	if (c->rule->live && has_first_claim(p, c))
		name = c->rule->live;
	else if (c->rule->or_else)
		name = c->rule->or_else;
	c->name = *name ? xstrdup(name) : xasprintf("column%zu", column + 1);
	for (size_t copy = 2; names_find(taken, c->name) != NAMES_NONE; copy++) {
		free(c->name);
		c->name = xasprintf("%s#%zu", name, copy < 10 ? copy : column + 1);
	}
	names_add(taken, c->name);
}

static void finish_columns(struct plan *p, const struct dialect *dialect)
{
	struct names taken = { 0 };

	p->is_plain = p->stamps.form == STAMP_NUMBER && p->interval == NAMES_NONE;
	for (size_t i = 0; i < p->columns.count; i++) {
		const struct column_plan *c = &p->columns.items[i];

		if (c->has_stream)
			name_column(p, i, dialect, &taken);
		p->derives |= c->has_stream ? c->rule->flags & RULES_THAT_DERIVE : 0;
		p->has_text |= c->has_stream && c->is_text && c->rule->kind != KIND_STATE;
		p->is_plain &= i == p->stamps.column ||
			       (c->has_stream && !c->is_text && !c->needs_unit && !c->may_be_key);
	}
	if (p->interval == NAMES_NONE)
		p->derives &= ~(unsigned)RULE_FRAME;
	p->is_plain &= !p->derives && !p->turns && p->stamps.column != NAMES_NONE;
	names_clear(&taken);
}

static int find_time(struct plan *p, struct csv_reader *reader, const struct samples *samples,
		     const struct text_row *units, const struct dialect *dialect, struct error *err)
{
	size_t column = column_with_flag(p, RULE_TIME);
	const struct heading *h = column == NAMES_NONE ? NULL : &p->columns.items[column].heading;
	/* Any unit will do to keep the ticks from being guessed at. */
	AUTO_FREE char *known =
		h ? xasprintf("%s [%s]", h->name, dialect->tick_ns ? "ns" : h->unit) : NULL;
	int rc = stamp_reader_init(&p->stamps, reader, samples, units,
				   dialect->lacks_stamps ? "none" : known, err);

	if (dialect->tick_ns && p->stamps.form == STAMP_NUMBER && !reader->im->options->time_column)
		p->stamps.unit_ns = dialect->tick_ns;
	take(p, p->stamps.column);
	take(p, p->stamps.day_column);
	return rc;
}

/* Rows of units are repeated with the header. */
static void drop_units_rows(struct samples *samples, const struct text_row *units)
{
	size_t kept = 0;

	for (size_t i = 0; i < samples->count; i++) {
		if (i && row_equals(&samples->items[i], units))
			row_free(&samples->items[i]);
		else
			samples->items[kept++] = samples->items[i];
	}
	samples->count = kept;
}

int plan_make(struct plan *p, struct csv_reader *reader, const struct text_row *units,
	      const struct dialect *dialect, struct error *err)
{
	struct samples samples = { 0 };

	*p = (struct plan){ 0 };
	p->run = p->phase = p->metric = p->value = p->unit = NAMES_NONE;
	if (reader->header.cells.count > LOG_MAX_STREAMS)
		return import_fail(reader->im, reader->header_line, err,
				   "over the limit of %d columns", LOG_MAX_STREAMS);
	csv_reader_sample(reader, &samples);
	drop_units_rows(&samples, units);
	for (size_t i = 0; i < reader->header.cells.count; i++)
		plan_column(ARRAY_ADD(p->columns), reader, i, &samples, units, dialect);

	int rc = find_time(p, reader, &samples, units, dialect, err);
	if (!rc) {
		p->interval = column_with_flag(p, RULE_INTERVAL);
		find_own_columns(p);
		p->device = column_with_flag(p, RULE_DEVICE);
		/* A UUID or a name is a tag as well. */
		if (p->device != NAMES_NONE &&
		    !(p->columns.items[p->device].rule->flags & RULE_TEXT))
			take(p, p->device);
		rc = keys_find(p, reader, &samples, dialect, err);
	}
	if (!rc)
		finish_columns(p, dialect);
	samples_free(&samples);
	return rc;
}

void plan_free(struct plan *p)
{
	for (size_t i = 0; i < p->columns.count; i++) {
		heading_free(&p->columns.items[i].heading);
		free(p->columns.items[i].name);
	}
	free(p->columns.items);
	stamp_reader_free(&p->stamps);
	*p = (struct plan){ 0 };
}
