#include "record/import/kernels/trace_table.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/base/strings.h"
#include "record/import/csv_reader.h"
#include "record/import/kernels/trace.h"
#include "record/import/table/heading.h"

#define SHORT_ROW_PADDING 8
#define ROCPROF_COPIES "CopyHostToDevice|CopyDeviceToHost|CopyDeviceToDevice|CopyHostToHost"
#define GPU_ACTIVITIES "GPU activities|CUDA_KERNEL|MEMORY_OPER"

struct table_reader {
	struct trace trace;
	struct csv_reader csv;
	const struct trace_table *table;
	size_t places[TRACE_COLUMNS]; /* in a row, or NAMES_NONE */
	int8_t exps[TRACE_COLUMNS];
	uint64_t header_line;
	bool in_other_table, has_rows, has_times;
	uint64_t host_rows;
	char *last_id;
	struct names devices;
};

/* nsys stats prints its reports one after another, and each has one of these. */
static bool is_any_header(const struct text_row *row)
{
	return find_column(row, "Name|Operation|Range|Time (%)|Start|Count", &(int8_t){ 0 }) !=
	       NAMES_NONE;
}

/* The tools print notices around their tables, such as "==1234== Profiling result:". */
static void drop_notice(struct text_row *row)
{
	const char *first = row->cells.items[0];

	if (!strncmp(first, "==", 2) || (row_width(row) == 1 && !is_digit(*first)))
		row->cells.count = 0;
}

static void pad_short_row(struct text_row *row)
{
	drop_notice(row);
	for (int i = 0; row->cells.count > SHORT_ROW_PADDING && i < SHORT_ROW_PADDING; i++)
		*ARRAY_ADD(row->cells) = "";
}

/* "" if the table has no such column. */
static const char *cell(const struct table_reader *r, enum trace_column column)
{
	return r->places[column] == NAMES_NONE ? "" : r->csv.row.cells.items[r->places[column]];
}

static bool has(const struct table_reader *r, enum trace_column column)
{
	return r->places[column] != NAMES_NONE;
}

static void take_units(struct table_reader *r)
{
	for (enum trace_column column = 0; column < TRACE_COLUMNS; column++) {
		int8_t exp = unit_exp(cell(r, column), strlen(cell(r, column)));

		if (exp != NO_UNIT)
			r->exps[column] = exp;
	}
}

/* A cell that holds no number gives false. One that cannot be trusted fails the trace. */
static bool number_at(struct table_reader *r, enum trace_column column, struct number *value)
{
	const char *text = cell(r, column);
	struct parsed_cell parsed;

	if (!*text || r->trace.failure.status)
		return false;
	/* Counts and nanoseconds are whole, so the mark in 1.234 or 1,234 is one of thousands. */
	if ((column <= COLUMN_COUNT || column > COLUMN_BYTES) && !r->exps[column])
		parsed = cell_read(text, strchr(text, ',') ? '.' : ',');
	else if (csv_reader_cell(&r->csv, r->places[column], &parsed, &r->trace.failure) < 0)
		return false;
	*value = parsed.value;
	return parsed.type == CELL_NUMBER &&
	       (!*parsed.unit || unit_exp(parsed.unit, strlen(parsed.unit)) == r->exps[column]);
}

/* In ns or bytes; or TRACE_NO_TIME. */
static int64_t amount_at(struct table_reader *r, enum trace_column column)
{
	struct number value;

	if (!number_at(r, column, &value))
		return TRACE_NO_TIME;
	if (column <= COLUMN_CALL && !r->exps[column] && value.exp > 0 &&
	    strpbrk(cell(r, column), "Ee"))
		import_fail(
			r->csv.im, r->csv.line, &r->trace.failure,
			"the time %s has lost digits, as happens in a spreadsheet; use the file "
			"as the profiler wrote it",
			cell(r, column));
	return trace_ns(value, r->exps[column]);
}

static uint64_t count_at(struct table_reader *r, enum trace_column column)
{
	int64_t count = amount_at(r, column);

	return count > 0 ? (uint64_t)count : 0;
}

/* The first whole number in the text from *at on, which moves past it; or 0. */
static uint32_t next_number(const char **at)
{
	return (uint32_t)strtoull(*at + strcspn(*at, "0123456789"), (char **)at, 10);
}

/* A device is "3", "Agent 3" or "Tesla T4 (3)". */
static uint32_t read_device(struct table_reader *r)
{
	const char *text = cell(r, COLUMN_DEVICE), *open = strrchr(text, '(');
	const char *at = open ? open : is_digit(*text) || !strncmp(text, "Agent", 5) ? text : "";
	uint32_t device = next_number(&at);
	size_t known = r->devices.count;

	if (open && names_add(&r->devices, text) == known) {
		AUTO_FREE char *model = copy_trimmed(text, open);

		trace_set_model(&r->trace, device, model);
	}
	return device;
}

static void read_shape(struct table_reader *r, enum trace_column first, uint32_t shape[3])
{
	const char *at = cell(r, first);

	for (int i = 0; i < 3; i++)
		shape[i] = *cell(r, first) == '(' ? next_number(&at)
			   : has(r, first + i)	  ? (uint32_t)count_at(r, first + i)
						  : i && shape[0];
}

static void read_site(struct table_reader *r, struct trace_site *site)
{
	site->device = read_device(r);
	site->queue = count_at(r, COLUMN_QUEUE);
	site->registers = (uint32_t)count_at(r, COLUMN_REGISTERS);
	read_shape(r, COLUMN_GRID, site->grid);
	read_shape(r, COLUMN_BLOCK, site->block);
	for (int i = 0; r->table->grid_counts_threads && i < 3; i++) {
		uint64_t threads =
			has(r, COLUMN_GRID + i) ? count_at(r, COLUMN_GRID + i) : site->grid[i];

		site->grid[i] =
			site->block[i] ? (uint32_t)((threads + site->block[i] - 1) / site->block[i])
				       : 0;
	}

	struct number size;
	int8_t exp = r->exps[COLUMN_BYTES];
	if (!number_at(r, COLUMN_BYTES, &size) || size.negative)
		return;
	/* nvprof's kilobytes have 1,024 bytes, and Nsight Systems' have 1,000. */
	double bytes = number_to_double(size);
	for (; exp > 0; exp -= 3)
		bytes *= r->table->has_binary_sizes ? 1024 : 1000;
	site->bytes = bytes < 0x1p63 ? (uint64_t)(bytes + 0.5) : 0;
}

/* What is in brackets is no kernel, as "[CUDA memcpy HtoD]". False if it is no work at all. */
static bool read_name(struct table_reader *r, struct trace_site *site)
{
	AUTO_FREE char *name = xstrdup(cell(r, COLUMN_NAME));
	char *id = strrchr(name, '[');
	enum launch_kind kind = LAUNCH_KERNEL;

	if ((*name == '[' && strcasestr(name, "memcpy")) || !strncmp(name, "MEMORY_COPY_", 12) ||
	    is_spelled(ROCPROF_COPIES, name, strlen(name)))
		kind = LAUNCH_COPY;
	else if (*name == '[' && strcasestr(name, "memset"))
		kind = LAUNCH_FILL;
	else if (!strncmp(name, "[Unified Memory", 15) || !strncmp(name, "[Range", 6))
		return false;
	/* Older versions of nvprof end a kernel's name with the id of its call, as " [112]". */
	if (id && id > name && id[-1] == ' ' && is_digit(id[1]) &&
	    !strcmp(id + 1 + strspn(id + 1, "0123456789"), "]"))
		id[-1] = '\0';
	trace_name_site(&r->trace, site, kind, name);
	return true;
}

/*
 * rocprof and older versions of nvprof sum up the host's calls under the same header as kernels, so
 * only a name such as hipMalloc tells. A C++ kernel of that name would have parameters.
 */
static bool is_call_name(const char *name)
{
	static const char *const prefixes[] = { "cuda", "cu", "hip", "__hip" };

	if (strpbrk(name, "(<."))
		return false;
	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		size_t size = strlen(prefixes[i]);

		if (!strncmp(name, prefixes[i], size) && isupper((unsigned char)name[size]))
			return true;
	}
	return !strncmp(name, "hsa_", 4);
}

static bool is_host_row(struct table_reader *r)
{
	const char *activity = cell(r, COLUMN_ACTIVITY);

	if (has(r, COLUMN_ACTIVITY))
		return !is_spelled(GPU_ACTIVITIES, activity, strlen(activity));
	if (r->table->may_sum_calls && is_call_name(cell(r, COLUMN_NAME))) {
		r->host_rows++;
		return true;
	}
	return false;
}

/* A spreadsheet's sum of a summary's rows would count each kernel twice. */
static bool is_sum_row(const struct table_reader *r)
{
	const char *name = cell(r, COLUMN_NAME);

	return *name ? has(r, COLUMN_COUNT) && cell_names_total(name)
		     : cell_names_total(r->csv.row.cells.items[0]);
}

/* False for a row of another metric than time, and for a second row of one launch. */
static bool is_first_timed_row(struct table_reader *r)
{
	const char *metric = cell(r, COLUMN_METRIC), *unit = cell(r, COLUMN_METRIC_UNIT);

	if (has(r, COLUMN_METRIC_UNIT)) {
		if (!is_spelled("Duration|gpu__time_duration.sum", metric, strlen(metric)))
			return false;
		r->exps[COLUMN_DURATION] = unit_exp(unit, strlen(unit));
		if (r->exps[COLUMN_DURATION] == NO_UNIT) {
			import_skip(r->csv.im, r->csv.line, "'%s' is no unit of time", unit);
			return false;
		}
	}
	if (r->last_id && !strcmp(r->last_id, cell(r, COLUMN_ID)))
		return false;
	free(r->last_id);
	r->last_id = xstrdup(cell(r, COLUMN_ID));
	return true;
}

/* False if a time or a count is no number. */
static bool read_times(struct table_reader *r, struct trace_site *site, struct trace_launch *launch)
{
	struct number unused;

	launch->call_ns = amount_at(r, COLUMN_CALL);
	if (has(r, COLUMN_START)) {
		enum trace_column second = has(r, COLUMN_END) ? COLUMN_END : COLUMN_DURATION;

		launch->start_ns = amount_at(r, COLUMN_START);
		launch->duration_ns = amount_at(r, second);
		if (second == COLUMN_END)
			launch->duration_ns =
				trace_duration_ns(launch->start_ns, launch->duration_ns);
		if (launch->start_ns != TRACE_NO_TIME && launch->duration_ns != TRACE_NO_TIME)
			return true;
		/* A number that is too large goes on, to be counted among the untrue times. */
		return number_at(r, COLUMN_START, &unused) && number_at(r, second, &unused);
	}
	launch->duration_ns = amount_at(r, COLUMN_DURATION);
	site->count = has(r, COLUMN_COUNT) ? count_at(r, COLUMN_COUNT) : 1;
	site->min_ns = (int64_t)count_at(r, site->count == 1 ? COLUMN_DURATION : COLUMN_MIN);
	site->p50_ns = (int64_t)count_at(r, site->count == 1 ? COLUMN_DURATION : COLUMN_P50);
	site->max_ns = (int64_t)count_at(r, site->count == 1 ? COLUMN_DURATION : COLUMN_MAX);
	return site->count && launch->duration_ns != TRACE_NO_TIME;
}

/* A last line with no newline may end in the middle of a name, which then starts another name. */
static bool has_cut_name(const struct table_reader *r)
{
	const char *name = cell(r, COLUMN_NAME);

	if (r->csv.ended || r->places[COLUMN_NAME] + 1 != r->csv.header.cells.count ||
	    names_find(&r->trace.names, name) != NAMES_NONE)
		return false;
	if (*name == '[')
		return !strchr(name, ']');
	for (size_t i = 0; i < r->trace.names.count; i++)
		if (!strncmp(r->trace.names.items[i].text, name, strlen(name)))
			return true;
	return !*name;
}

/* Returns false if the row is cut short. */
static bool take_row(struct table_reader *r)
{
	const char *duration = cell(r, COLUMN_DURATION);
	struct trace_site site = { 0 };
	struct trace_launch launch = { 0 };

	if (!is_digit(*duration) && (unit_exp(duration, strlen(duration)) != NO_UNIT ||
				     (!r->has_rows && row_holds_units(&r->csv.row)))) {
		take_units(r);
		return true;
	}
	r->has_rows = true;
	if (has_cut_name(r))
		return false;
	if (is_host_row(r) || (has(r, COLUMN_METRIC) && !is_first_timed_row(r)))
		return true;
	r->has_times = true;
	if (is_sum_row(r)) {
		import_warn(r->csv.im, r->csv.line, "left out the row '%s'",
			    *cell(r, COLUMN_NAME) ? cell(r, COLUMN_NAME)
						  : r->csv.row.cells.items[0]);
		return true;
	}
	/* nvprof can list the host's calls among the launches, with no device. */
	if ((has(r, COLUMN_DEVICE) && !*cell(r, COLUMN_DEVICE)) || !read_name(r, &site))
		return true;
	if (!*cell(r, COLUMN_NAME) || !read_times(r, &site, &launch)) {
		import_skip(r->csv.im, r->csv.line, "it lacks a name, a time or a count");
		return true;
	}
	read_site(r, &site);
	launch.caller.process = (uint32_t)count_at(r, COLUMN_PROCESS);
	launch.caller.thread = (uint32_t)count_at(r, COLUMN_THREAD);
	trace_add_launch(&r->trace, &site, launch);
	return true;
}

static void follow_header(struct table_reader *r, const struct trace_table *const *tables)
{
	const struct trace_table *table = trace_table_of(&r->csv.header, tables);

	r->header_line = r->csv.header_line;
	r->in_other_table = r->table && table != r->table;
	if (r->in_other_table) {
		import_warn(r->csv.im, r->header_line,
			    "a table of another kind starts here, and was left out");
		return;
	}
	r->table = table;
	for (enum trace_column column = 0; column < TRACE_COLUMNS; column++)
		r->places[column] =
			find_column(&r->csv.header, table->columns[column], &r->exps[column]);
}

static int read_rows(struct table_reader *r, const struct trace_table *const *tables,
		     struct error *err)
{
	struct import *im = r->csv.im;
	uint64_t skipped = 0;
	bool is_whole = true;
	int got = 0;

	follow_header(r, tables);
	if (r->table->caveat)
		trace_warn(&r->trace, r->table->caveat);
	while (!r->trace.failure.status && (got = csv_reader_next(&r->csv, err)) > 0) {
		if (r->csv.header_line != r->header_line)
			follow_header(r, tables);
		is_whole = r->in_other_table || take_row(r);
		skipped = im->skipped.count;
	}
	if (got < 0)
		return -1;
	if (!is_whole || (!r->csv.ended && im->skipped.count > skipped && !r->in_other_table))
		trace_warn_cut_short(&r->trace, r->csv.line);
	else if (im->skipped.count && !r->in_other_table)
		trace_warn_partial(&r->trace, NOTE_LOST_LAUNCHES, 0,
				   "lines were skipped, so launches may be missing");
	if (r->host_rows)
		import_warn(im, 0, "left out %" PRIu64 " row%s of the host's calls", r->host_rows,
			    r->host_rows == 1 ? "" : "s");
	if (r->has_rows && !r->has_times && has(r, COLUMN_METRIC_UNIT))
		return import_fail(im, 0, err,
				   "it has no times; give ncu --metrics gpu__time_duration.sum");
	return 0;
}

int trace_table_read(struct import *im, bool (*is_header)(const struct text_row *),
		     const struct trace_table *const *tables, struct error *err)
{
	struct table_reader r = { .trace.im = im };
	struct csv_layout layout = {
		.is_header = is_header,
		.tidy = tables[0]->has_short_rows ? pad_short_row : drop_notice,
		.expects_titles = true,
	};
	int rc = csv_reader_open_layout(&r.csv, im, layout, err);

	r.csv.layout.is_header = is_any_header;
	if (!rc && !trace_table_of(&r.csv.header, tables))
		rc = import_fail(im, 0, err, "found no header of %s", im->format->about);
	if (!rc)
		rc = read_rows(&r, tables, err);
	csv_reader_close(&r.csv);
	names_clear(&r.devices);
	free(r.last_id);
	return trace_finish(&r.trace, rc, err);
}
