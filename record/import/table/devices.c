#include "record/import/table/devices.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "common/output/escape.h"
#include "record/import/table/derived.h"
#include "record/import/table/keys.h"

/* The N of "N", "GPU N" or "cuda:N". */
static bool read_gpu_number(const char *text, char decimal, int64_t *number)
{
	static const char *const words[] = { "gpu", "cuda:", "card" };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (!strncasecmp(text, words[i], strlen(words[i])))
			text += strlen(words[i]);

	struct parsed_cell cell = cell_read(text + (*text == ' '), decimal);
	return cell.type == CELL_NUMBER && !*cell.unit && number_in_units(cell.value, 0, number) &&
	       *number >= 0;
}

/* These append to a prefix. This one fails if the cell names no GPU. */
static bool add_gpu(char **prefix, struct series_set *series_set, const struct column_plan *c,
		    const char *text, char decimal)
{
	int64_t number;

	if (!(c->rule->flags & RULE_TEXT) && read_gpu_number(text, decimal, &number))
		xappendf(prefix, "gpu%" PRId64 ".", number);
	else if (c->is_text)
		xappendf(prefix, "gpu%zu.", names_add(&series_set->gpus, text));
	else
		return false;
	return true;
}

static void add_label(char **prefix, const struct column_plan *c, const char *text)
{
	if (*text)
		xappendf(prefix, "%s%s.",
			 isdigit((unsigned char)text[*text == '-']) && !c->is_text ? c->heading.key
										   : "",
			 text);
}

/* A table's only source needs no name, and a second one of a name gains #2. */
static void add_source(char **prefix, struct series_set *series_set, const struct plan *p,
		       const char *text)
{
	const char *name = import_add_unique(&series_set->sources, text);

	if (series_set->sources.count > 1 || p->has_sources)
		xappendf(prefix, "%s.", name);
}

/* The row's keys in the order of their columns, as in node1.gpu0. */
static char *series_prefix(struct series_set *series_set, const struct plan *p,
			   const struct csv_reader *reader, const struct dialect *dialect,
			   size_t turn)
{
	char *prefix = xstrdup("");
	bool has_source = false;

	for (size_t i = 0; i < p->columns.count && !p->turns; i++) {
		const struct column_plan *c = &p->columns.items[i];
		const char *text = reader->row.cells.items[i];

		if (c->rule->flags & RULE_SOURCE) {
			if (!has_source)
				add_source(&prefix, series_set, p, text);
			has_source = true;
		} else if (c->is_key || (i == p->device && dialect->names_devices)) {
			add_label(&prefix, c, text);
		} else if (i == p->device &&
			   !add_gpu(&prefix, series_set, c, text, reader->decimal)) {
			free(prefix);
			return NULL;
		}
	}
	if (p->turns || (p->device == NAMES_NONE && dialect->of_gpus))
		xappendf(&prefix, "gpu%zu.", turn);
	return prefix;
}

static struct stream stream_of(const struct column_plan *c, const struct dialect *dialect)
{
	const struct column_rule *rule = c->rule;
	struct stream stream = { .name = c->name,
				 .alias = c->heading.name,
				 .unit = rule->live_unit ? rule->live_unit : c->heading.unit,
				 .caveat = c->caveat,
				 .kind = c->is_text ? KIND_STATE : rule->kind,
				 .scale = rule->scale };

	if ((stream.kind == KIND_WINDOW_MEAN || stream.kind == KIND_AMOUNT) && dialect->is_unbroken)
		stream.flags = STREAM_UNBROKEN;
	return stream;
}

/* In a long table the row says what its value is. */
static struct stream stream_of_metric(const struct plan *p, const struct csv_reader *reader,
				      const struct dialect *dialect, const struct heading *metric)
{
	struct stream stream = stream_of(&p->columns.items[p->value], dialect);
	bool is_text =
		cell_read(reader->row.cells.items[p->value], reader->decimal).type == CELL_TEXT;

	stream.name = stream.alias = metric->name;
	if (p->unit != NAMES_NONE || *metric->unit)
		stream.unit = *metric->unit ? metric->unit
					    : csv_unguard(reader->row.cells.items[p->unit]);
	stream.kind = is_text ? KIND_STATE : rule_for(dialect, metric->key, stream.unit)->kind;
	return stream;
}

static uint32_t add_stream(struct row_writer *writer, const char *prefix, struct stream stream)
{
	AUTO_FREE char *name = xasprintf("%s%s", prefix, stream.name);

	stream.name = name;

	return row_writer_stream(writer, &stream);
}

static void fill_slots(struct table_series *series, const struct plan *p,
		       const struct csv_reader *reader, const struct dialect *dialect,
		       struct row_writer *writer)
{
	struct heading metric =
		heading_read(p->metric == NAMES_NONE ? "" : reader->row.cells.items[p->metric]);
	char *prefix = p->metric == NAMES_NONE ? xstrdup(series->prefix)
					       : xasprintf("%s%s.", series->prefix, metric.name);

	series->slots = xcalloc(p->columns.count, sizeof(*series->slots));
	if (p->derives)
		series->derived = add_stream(writer, prefix, derived_stream(p, dialect));
	for (size_t i = 0; i < p->columns.count; i++) {
		const struct column_plan *c = &p->columns.items[i];

		if (!c->has_stream)
			continue;

		struct stream stream = i == p->value ? stream_of_metric(p, reader, dialect, &metric)
						     : stream_of(c, dialect);
		series->slots[i].is_text = stream.kind == KIND_STATE;
		series->slots[i].stream =
			add_stream(writer, i == p->value ? series->prefix : prefix, stream);
		if (i != p->value && c->is_text && c->rule->kind != KIND_STATE) {
			AUTO_FREE char *info =
				c->rule->info ? xasprintf("%s%s", prefix, c->rule->info) : NULL;

			row_writer_tag_if_constant(writer, series->slots[i].stream, info);
		}
	}
	free(prefix);
	heading_free(&metric);
}

static bool add_to_key(struct bytes *key, const struct text_row *row, size_t column)
{
	bytes_add_text(key, column == NAMES_NONE ? "" : row->cells.items[column]);
	return column == NAMES_NONE || *row->cells.items[column];
}

struct table_series *series_set_find(struct series_set *series_set, const struct plan *p,
				     const struct csv_reader *reader, const struct dialect *dialect,
				     struct row_writer *writer, size_t turn)
{
	series_set->key.size = 0;
	bytes_add_uint(&series_set->key, turn);
	if (!keys_name_source(p, &reader->row) ||
	    !add_to_key(&series_set->key, &reader->row, p->turns ? NAMES_NONE : p->device) ||
	    !add_to_key(&series_set->key, &reader->row, p->metric))
		return NULL;
	add_to_key(&series_set->key, &reader->row, p->unit);
	for (size_t i = 0; p->has_keys && i < p->columns.count; i++)
		if (p->columns.items[i].is_key)
			add_to_key(&series_set->key, &reader->row, i);

	size_t index =
		names_find_bytes(&series_set->keys, series_set->key.data, series_set->key.size);
	if (index == NAMES_NONE) {
		char *prefix = series_prefix(series_set, p, reader, dialect, turn);

		if (!prefix)
			return NULL;
		index = names_add_bytes(&series_set->keys, series_set->key.data,
					series_set->key.size);
		*ARRAY_ADD(series_set->all) =
			(struct table_series){ .index = index, .prefix = prefix };
	}

	struct table_series *series = &series_set->all.items[index];
	if (!series->slots)
		fill_slots(series, p, reader, dialect, writer);
	return series;
}

void series_set_forget_streams(struct series_set *series_set)
{
	for (size_t i = 0; i < series_set->all.count; i++) {
		free(series_set->all.items[i].slots);
		series_set->all.items[i].slots = NULL;
	}
}

void series_set_free(struct series_set *series_set)
{
	series_set_forget_streams(series_set);
	for (size_t i = 0; i < series_set->all.count; i++)
		free(series_set->all.items[i].prefix);
	free(series_set->all.items);
	free(series_set->key.data);
	names_clear(&series_set->keys);
	names_clear(&series_set->gpus);
	names_clear(&series_set->sources);
}
