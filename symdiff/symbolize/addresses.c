#include "symdiff/symbolize/addresses.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "common/base/strings.h"
#include "common/cli/cli.h"
#include "common/log/stack.h"
#include "common/output/report.h"
#include "common/output/table.h"

#define MAX_LINE_SIZE 4096
/* Addresses are looked up in batches of this size and in sorted order, which keeps DWARF's tables
 * in the cache. */
#define BATCH_SIZE 131072
#define BUCKETS 65536
#define BUCKET_BYTES 256 /* of code */
#define SPACES " \t\r\n"
#define UTF8_MARK "\xef\xbb\xbf"

static const char *const columns[] = { "address", "function", "file", "line", "enclosing" };
static const struct table_column table_columns[] = {
	{ "address", true }, { "function", false },  { "file", false },
	{ "line", true },    { "enclosing", false },
};

struct answer {
	uint64_t address;
	struct place innermost;
	const char *enclosing;
};

struct lister {
	struct binary *binary;
	enum format format;
	struct report report;
	struct table table;
	struct places places;
	ARRAY(struct answer) batch;
	uint64_t count, unnamed, strays, stray_address;
};

static void put_row(struct lister *l, const struct answer *answer)
{
	const struct place *place = &answer->innermost;
	char hex[sizeof("0x") + 16], line[NUMBER_TEXT_SIZE] = "";

	snprintf(hex, sizeof(hex), "0x%" PRIx64, answer->address);
	if (place->line)
		number_format(line, number_from_uint(place->line));

	const char *cells[] = { hex, place->function, place->file, line, answer->enclosing };
	for (size_t i = 0; i < COUNT_OF(cells); i++) {
		if (l->format == FORMAT_TABLE)
			table_cell(&l->table, STYLE_PLAIN, "%s", cells[i]);
		else if (cells[i] == line)
			report_numeral(&l->report, line);
		else
			report_text(&l->report, unless_empty(cells[i]));
	}
}

static struct answer look_up(struct lister *l, uint64_t address)
{
	l->places.count = 0;
	if (elf_file_address(l->binary->file, &(struct mapping){ 0 }, &address)) {
		binary_find(l->binary, address, &l->places);
	} else {
		l->strays++;
		l->stray_address = address;
	}
	if (l->places.count)
		return (struct answer){ address, l->places.items[0],
					l->places.items[l->places.count - 1].function };
	l->unnamed++;
	return (struct answer){ address, { "", "", "", 0 }, "" };
}

/* Rough order is enough, so the batch is only threaded onto a list for each stretch of code. */
static void answer_batch(struct lister *l)
{
	struct answer *batch = l->batch.items;

	if (!batch)
		return;

	AUTO_FREE uint32_t *heads = xcalloc(BUCKETS, sizeof(*heads)); /* these two count from 1 */
	AUTO_FREE uint32_t *nexts = xcalloc(l->batch.count, sizeof(*nexts));

	for (uint32_t i = 0; i < l->batch.count; i++) {
		uint32_t *head = &heads[batch[i].address / BUCKET_BYTES % BUCKETS];

		nexts[i] = *head;
		*head = i + 1;
	}
	for (size_t bucket = 0; bucket < BUCKETS; bucket++)
		for (uint32_t at = heads[bucket]; at; at = nexts[at - 1])
			batch[at - 1] = look_up(l, batch[at - 1].address);
	for (size_t i = 0; i < l->batch.count; i++)
		put_row(l, &batch[i]);
	l->batch.count = 0;
}

/* False if the line is anything but an address, a comment or nothing. */
static bool take_line(struct lister *l, char *line)
{
	char *end;

	if (!strncmp(line, UTF8_MARK, strlen(UTF8_MARK)))
		line += strlen(UTF8_MARK);
	line += strspn(line, SPACES);
	if (!*line || *line == '#')
		return true;
	errno = 0;

	uint64_t address = strtoull(line, &end, 16);
	if (errno || !isxdigit((unsigned char)*line) || end[strspn(end, SPACES)])
		return false;
	l->count++;
	ARRAY_ADD(l->batch)->address = address;
	if (l->batch.count == BATCH_SIZE)
		answer_batch(l);
	return true;
}

static int read_list(struct lister *l, FILE *list, const char *name, struct error *err)
{
	char line[MAX_LINE_SIZE];

	for (uint64_t number = 1; fgets(line, sizeof(line), list); number++)
		if ((!strchr(line, '\n') && !feof(list)) || !take_line(l, line))
			return error_set(err, STATUS_FAILED,
					 "%s: line %" PRIu64 ": '%.*s' is not an address; give one "
					 "hex number a line, such as 0x4011d0",
					 name, number, (int)strcspn(line, "\r\n"), line);
	if (ferror(list))
		return error_errno(err, "cannot read %s", name);
	return l->count ? 0 : error_set(err, STATUS_FAILED, "%s holds no addresses", name);
}

static void warn_of_unnamed(const struct lister *l)
{
	const struct binary *b = l->binary;

	if (b->trouble.status)
		cli_warn("%s; inlined functions there go unnamed", b->trouble.text);
	if (l->unnamed * 2 <= l->count)
		return;

	AUTO_FREE char *cause = l->strays * 2 > l->unnamed
					? binary_explain_stray(b, l->stray_address)
					: binary_explain_unnamed(b);
	cli_warn("%" PRIu64 " of %" PRIu64 " addresses are unresolved: %s", l->unnamed, l->count,
		 cause);
}

int addresses_report(const char *path, struct binary *binary, enum format format, struct out *out,
		     struct error *err)
{
	bool is_stdin = !strcmp(path, "-");
	FILE *list = is_stdin ? stdin : fopen(path, "re");
	struct lister l = {
		.binary = binary,
		.format = format,
		.report = { .out = out,
			    .format = format,
			    .columns = columns,
			    .column_count = COUNT_OF(columns) },
		.table = { .columns = table_columns, .column_count = COUNT_OF(table_columns) },
	};

	if (!list)
		return error_errno(err, "cannot read %s", path);
	if (format != FORMAT_TABLE)
		report_begin(&l.report);

	int rc = read_list(&l, list, is_stdin ? "standard input" : path, err);
	answer_batch(&l);
	table_print(&l.table, out);
	report_end(&l.report);
	if (!rc)
		warn_of_unnamed(&l);
	if (!is_stdin)
		fclose(list);
	free(l.places.items);
	free(l.batch.items);
	return rc;
}
