#include "record/import/table/lanes.h"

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

	struct cell cell = cell_read(text + (*text == ' '), decimal);
	return cell.type == CELL_NUMBER && !*cell.unit && number_in_units(cell.value, 0, number) &&
	       *number >= 0;
}

static char *device_prefix(struct lanes *lanes, const struct plan *p, const struct sheet *sheet,
			   const struct dialect *dialect)
{
	int64_t number;

	if (p->device == NAMES_NONE)
		return xstrdup(dialect->of_gpus ? "gpu0." : "");

	const struct column_plan *c = &p->columns.items[p->device];
	const char *text = sheet->row.cells.items[p->device];
	if (p->device_is_gpu && !(c->rule->flags & RULE_TEXT) &&
	    read_gpu_number(text, sheet->decimal, &number))
		return xasprintf("gpu%" PRId64 ".", number);
	if (!p->device_is_gpu || dialect->names_devices)
		return xasprintf("%s%s.",
				 isdigit((unsigned char)*text) && !c->is_text ? c->heading.key : "",
				 text);
	if (!c->is_text)
		return NULL;
	return xasprintf("gpu%zu.", names_add(&lanes->gpus, text));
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
static struct stream stream_of_metric(const struct plan *p, const struct sheet *sheet,
				      const struct dialect *dialect, const struct heading *metric)
{
	struct stream stream = stream_of(&p->columns.items[p->value], dialect);
	bool is_text =
		cell_read(sheet->row.cells.items[p->value], sheet->decimal).type == CELL_TEXT;

	stream.name = stream.alias = metric->name;
	if (p->unit != NAMES_NONE || *metric->unit)
		stream.unit =
			*metric->unit ? metric->unit : csv_unguard(sheet->row.cells.items[p->unit]);
	stream.kind = is_text ? KIND_STATE : rule_for(dialect, metric->key, stream.unit)->kind;
	return stream;
}

static uint32_t add_stream(struct trace *trace, const char *prefix, struct stream stream)
{
	char *name = xasprintf("%s%s", prefix, stream.name);

	stream.name = name;

	uint32_t id = trace_stream(trace, &stream);
	free(name);
	return id;
}

static void fill_slots(struct table_lane *lane, const struct plan *p, const struct sheet *sheet,
		       const struct dialect *dialect, struct trace *trace)
{
	struct heading metric =
		heading_read(p->metric == NAMES_NONE ? "" : sheet->row.cells.items[p->metric]);
	char *prefix = p->metric == NAMES_NONE ? xstrdup(lane->prefix)
					       : xasprintf("%s%s.", lane->prefix, metric.name);

	lane->slots = xcalloc(p->columns.count, sizeof(*lane->slots));
	if (p->has_engines)
		lane->util = add_stream(
			trace, prefix,
			(struct stream){ .name = "util",
					 .unit = "%",
					 .kind = KIND_WINDOW_MEAN,
					 .flags = dialect->is_unbroken ? STREAM_UNBROKEN : 0 });
	for (size_t i = 0; i < p->columns.count; i++) {
		const struct column_plan *c = &p->columns.items[i];

		if (!c->has_stream)
			continue;

		struct stream stream = i == p->value ? stream_of_metric(p, sheet, dialect, &metric)
						     : stream_of(c, dialect);
		lane->slots[i].is_text = stream.kind == KIND_STATE;
		lane->slots[i].stream =
			add_stream(trace, i == p->value ? lane->prefix : prefix, stream);
		if (i != p->value && c->is_text && c->rule->kind != KIND_STATE) {
			char *info =
				c->rule->info ? xasprintf("%s%s", prefix, c->rule->info) : NULL;

			trace_tag_if_constant(trace, lane->slots[i].stream, info);
			free(info);
		}
	}
	free(prefix);
	heading_free(&metric);
}

static bool add_to_key(struct bytes *key, const struct row *row, size_t column)
{
	bytes_add_text(key, column == NAMES_NONE ? "" : row->cells.items[column]);
	return column == NAMES_NONE || *row->cells.items[column];
}

struct table_lane *lanes_find(struct lanes *lanes, const struct plan *p, const struct sheet *sheet,
			      const struct dialect *dialect, struct trace *trace)
{
	lanes->key.size = 0;
	if (!add_to_key(&lanes->key, &sheet->row, p->device) ||
	    !add_to_key(&lanes->key, &sheet->row, p->metric))
		return NULL;
	add_to_key(&lanes->key, &sheet->row, p->unit);

	size_t index = names_find_bytes(&lanes->keys, lanes->key.data, lanes->key.size);
	if (index == NAMES_NONE) {
		char *prefix = device_prefix(lanes, p, sheet, dialect);

		if (!prefix)
			return NULL;
		index = names_add_bytes(&lanes->keys, lanes->key.data, lanes->key.size);
		*ARRAY_ADD(lanes->all) = (struct table_lane){ .index = index, .prefix = prefix };
	}

	struct table_lane *lane = &lanes->all.items[index];
	if (!lane->slots)
		fill_slots(lane, p, sheet, dialect, trace);
	return lane;
}

void lanes_forget_slots(struct lanes *lanes)
{
	for (size_t i = 0; i < lanes->all.count; i++) {
		free(lanes->all.items[i].slots);
		lanes->all.items[i].slots = NULL;
	}
}

void lanes_free(struct lanes *lanes)
{
	lanes_forget_slots(lanes);
	for (size_t i = 0; i < lanes->all.count; i++)
		free(lanes->all.items[i].prefix);
	free(lanes->all.items);
	free(lanes->key.data);
	names_clear(&lanes->keys);
	names_clear(&lanes->gpus);
}
