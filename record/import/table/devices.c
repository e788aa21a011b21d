#include "record/import/table/devices.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "common/output/escape.h"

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

static char *device_prefix(struct series_set *series_set, const struct plan *p,
			   const struct csv_reader *reader, const struct dialect *dialect)
{
	int64_t number;

	if (p->device == NAMES_NONE)
		return xstrdup(dialect->of_gpus ? "gpu0." : "");

	const struct column_plan *c = &p->columns.items[p->device];
	const char *text = reader->row.cells.items[p->device];
	if (p->device_is_gpu && !(c->rule->flags & RULE_TEXT) &&
	    read_gpu_number(text, reader->decimal, &number))
		return xasprintf("gpu%" PRId64 ".", number);
	if (!p->device_is_gpu || dialect->names_devices)
		return xasprintf("%s%s.",
				 isdigit((unsigned char)*text) && !c->is_text ? c->heading.key : "",
				 text);
	if (!c->is_text)
		return NULL;
	return xasprintf("gpu%zu.", names_add(&series_set->gpus, text));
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

	if (stream.kind == KIND_WINDOW_MEAN && dialect->is_unbroken)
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
	if (p->has_engines)
		series->util = add_stream(
			writer, prefix,
			(struct stream){ .name = "util",
					 .unit = "%",
					 .kind = KIND_WINDOW_MEAN,
					 .flags = dialect->is_unbroken ? STREAM_UNBROKEN : 0 });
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
				     struct row_writer *writer)
{
	series_set->key.size = 0;
	if (!add_to_key(&series_set->key, &reader->row, p->device) ||
	    !add_to_key(&series_set->key, &reader->row, p->metric))
		return NULL;
	add_to_key(&series_set->key, &reader->row, p->unit);

	size_t index =
		names_find_bytes(&series_set->keys, series_set->key.data, series_set->key.size);
	if (index == NAMES_NONE) {
		char *prefix = device_prefix(series_set, p, reader, dialect);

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
}
