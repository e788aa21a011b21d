#include "record/import/monitor/perf_count.h"

#include <ctype.h>

#include "common/base/clock.h"
#include "record/import/table/heading.h"

#define UNITS "Joules|MiB|MB|Bytes|bytes|mWatts|Watts|MHz|M|C|'C|Hz|rpm"
#define MAX_THREAD_FIELDS 8 /* in a name of 15 bytes */
#define GROUPS_OF_CPUS "[SN][0-9]|[SN][0-9][0-9]|S[0-9]*-[A-Z]*[0-9]"
#define DIGITS "0123456789"

/* The cells of a line, taken in turn. */
struct fields {
	struct perf_parser *parser;
	size_t at;
	char separator;
};

static const char *peek(const struct fields *f, size_t ahead)
{
	const struct text_row *row = &f->parser->row;

	return f->at + ahead < row->cells.count ? row->cells.items[f->at + ahead] : "";
}

static const char *take(struct fields *f)
{
	const char *text = peek(f, 0);

	f->at++;
	return text;
}

static bool is_unit(const char *text)
{
	int64_t ns = unit_ns(text);

	return (ns && ns < NS_PER_S) || key_matches(UNITS, text);
}

static bool is_digits(const char *text)
{
	return *text && !text[strspn(text, DIGITS)];
}

static bool is_count(const char *text)
{
	struct parsed_cell cell = cell_read(text, 0);

	return *text == '<' || (cell.type != CELL_TEXT && cell.type != CELL_MISSING && !*cell.unit);
}

/* Counts have no decimals, or two or six, so three digits after a mark are thousands. */
static struct parsed_cell read_count(const char *text)
{
	struct parsed_cell cell = cell_read(text, 0);

	return cell.type == CELL_AMBIGUOUS ? cell_read(text, strchr(text, '.') ? ',' : '.') : cell;
}

static struct parsed_cell read_decimal(const char *text)
{
	return cell_read(text, strchr(text, ',') ? ',' : '.');
}

/* Joins a number that a decimal comma, or blanks between its thousands, made several fields. */
static const char *take_number(struct fields *f)
{
	struct bytes *text = &f->parser->text;
	const char *first = take(f);
	bool is_whole = is_digits(first);

	text->size = 0;
	bytes_add(text, first, strlen(first));
	while (f->separator == ' ' &&
	       (*first == '<'
			? text->data[text->size - 1] != '>' && *peek(f, 0)
			: is_whole && strspn(peek(f, 0), DIGITS) == 3 && is_count(peek(f, 0)))) {
		bytes_add(text, " ", 1);
		bytes_add(text, peek(f, 0), strlen(peek(f, 0)));
		f->at++;
	}
	if (f->separator == ',' && is_whole && is_digits(peek(f, 0))) {
		bytes_add(text, ".", 1);
		bytes_add(text, peek(f, 0), strlen(peek(f, 0)));
		f->at++;
	}
	bytes_add(text, "", 1);
	return (const char *)text->data;
}

static bool starts_with_time(const struct fields *f)
{
	const char *first = peek(f, 0), *point = strchr(first, '.');

	if (!isdigit((unsigned char)*first) || !is_count(first))
		return false;
	if (point && strspn(point + 1, DIGITS) == 9)
		return true;
	/* Otherwise a spreadsheet has trimmed it, or it is the count. */
	if (f->separator == ' ')
		return point && is_count(peek(f, 1)) && strspn(point + 1, DIGITS) != 3;
	if (f->separator == ',' && !point && strlen(peek(f, 1)) == 2 && is_unit(peek(f, 2)))
		return false;
	return is_count(peek(f, 1)) ||
	       (*peek(f, 1) && is_count(peek(f, 2)) && !is_unit(peek(f, 1)));
}

static bool ends_in_pid(const char *text)
{
	const char *dash = strrchr(text, '-');

	return dash && is_digits(dash + 1);
}

/* A thread is NAME-PID, and its name may hold the separator. */
static bool take_thread(struct fields *f, struct perf_stat_count *c)
{
	struct bytes *name = &f->parser->thread;
	size_t last = 0;

	while (last < MAX_THREAD_FIELDS &&
	       !(ends_in_pid(peek(f, last)) && is_count(peek(f, last + 1))))
		last++;
	if (last == MAX_THREAD_FIELDS ||
	    (last && key_matches("CPU[0-9]*|" GROUPS_OF_CPUS, peek(f, 0)) && is_count(peek(f, 1))))
		return false;
	name->size = 0;
	for (size_t i = 0; i <= last; i++) {
		bytes_add(name, peek(f, i), strlen(peek(f, i)));
		bytes_add(name, i < last ? &f->separator : "", 1);
	}
	f->at += last + 1;
	c->place = (const char *)name->data;
	c->is_thread = true;
	return true;
}

/* Cores, dies, sockets and nodes come with their number of CPUs. */
static void take_place(struct fields *f, struct perf_stat_count *c)
{
	if (is_count(peek(f, 0)) || !*peek(f, 0) || *peek(f, 0) == '#' || take_thread(f, c))
		return;
	c->place = take(f);
	if (key_matches(GROUPS_OF_CPUS, c->place) && is_digits(peek(f, 0)) && is_count(peek(f, 1)))
		f->at++;
}

static bool is_partial(struct parsed_cell percent)
{
	return percent.type == CELL_NUMBER && number_to_double(percent.value) < 100;
}

static size_t slashes_in(const struct bytes *text)
{
	size_t count = 0;

	for (size_t i = 0; i < text->size; i++)
		count += text->data[i] == '/';
	return count;
}

/* The terms of pmu/a=1,b=2/ are not quoted. */
static const char *take_event(struct fields *f)
{
	struct bytes *event = &f->parser->event;

	event->size = 0;
	do {
		bytes_add(event, &f->separator, event->size > 0);
		bytes_add(event, peek(f, 0), strlen(peek(f, 0)));
		f->at++;
	} while (slashes_in(event) % 2 && isalpha((unsigned char)*peek(f, 0)));
	bytes_add(event, "", 1);
	return (const char *)event->data;
}

/* UNIT, EVENT, maybe a cgroup and a variance, the time running, and its percentage. */
static enum perf_line finish_separated(struct fields *f, struct perf_stat_count *c)
{
	c->unit = take(f);
	if (f->at == f->parser->row.cells.count && is_unit(c->unit))
		return PERF_UNFINISHED;
	c->event = take_event(f);
	if (!isdigit((unsigned char)*peek(f, 0)))
		c->cgroup = take(f);
	if (strchr(peek(f, 0), '%'))
		f->at++;
	else if (f->separator == ',' && strchr(peek(f, 1), '%'))
		f->at += 2;
	if (is_count(take(f)) && is_count(peek(f, 0))) {
		struct parsed_cell percent = read_decimal(take_number(f));

		c->estimated = is_partial(percent);
		c->is_certain |=
			(!*c->unit || is_unit(c->unit)) &&
			(strpbrk((const char *)f->parser->text.data, ".,") || !c->estimated);
	}
	return PERF_COUNT;
}

static bool ends_names(const char *word)
{
	return !*word || *word == '#' || *word == '(' || (*word == '[' && strchr(word, '%'));
}

/* Maybe a unit, EVENT, maybe a cgroup or a PMU, a # metric, and (NN%) if it was multiplexed. */
static enum perf_line finish_plain(struct fields *f, struct perf_stat_count *c)
{
	const struct text_row *row = &f->parser->row;
	const char *last = row->cells.items[row->cells.count - 1];

	if (is_unit(peek(f, 0)) && ends_names(peek(f, 1)))
		return PERF_UNFINISHED;
	if (is_unit(peek(f, 0)))
		c->unit = take(f);
	c->event = take(f);
	if (!ends_names(peek(f, 0)))
		c->cgroup = take(f);
	c->estimated = key_matches("[[(][0-9]*%[])]", last) && !key_matches("?100[.,]*", last);
	return ends_names(peek(f, 0)) ? PERF_COUNT : PERF_OTHER;
}

static bool is_event_name(const char *name)
{
	size_t size = 0;

	while (isalnum((unsigned char)name[size]) ||
	       (name[size] && strchr("_-.:/=,@+", name[size])))
		size++;
	/* With --no-merge, the PMU follows in brackets. */
	return (!name[size] || key_matches(" \\[*\\]", name + size)) &&
	       strpbrk(name, "abcdefghijklmnopqrstuvwxyzACDEILMNOPRSTU") && !is_count(name);
}

enum perf_line perf_parse_line(struct perf_parser *p, const char *line, char separator,
			       struct perf_stat_count *c)
{
	struct fields f = { .parser = p, .separator = separator };

	*c = (struct perf_stat_count){ .place = "", .unit = "", .event = "", .cgroup = "" };
	row_split(&p->row, line, separator);
	if (!row_width(&p->row) || *peek(&f, 0) == '#' || !strcmp(peek(&f, 0), "summary"))
		return PERF_REMARK;
	c->has_time = starts_with_time(&f);
	if (c->has_time) {
		struct parsed_cell time = read_decimal(take(&f));

		if (time.type != CELL_NUMBER)
			return PERF_OTHER;
		c->time_s = time.value;
		c->is_certain = strlen(p->row.cells.items[0]) > 10;
	}
	take_place(&f, c);
	/* A second metric has a line of its own. */
	if (!*peek(&f, 0) || *peek(&f, 0) == '#')
		return f.at < row_width(&p->row) ? PERF_REMARK : PERF_OTHER;

	const char *count = take_number(&f);
	c->count = read_count(count);
	c->has_fraction = c->count.type == CELL_NUMBER && c->count.value.exp < 0;
	if (!is_count(count) || c->count.type == CELL_TEXT)
		return PERF_OTHER;

	enum perf_line kind = separator == ' ' ? finish_plain(&f, c) : finish_separated(&f, c);
	return kind != PERF_COUNT || is_event_name(c->event) ? kind : PERF_OTHER;
}

static const char *string_in(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static struct parsed_cell number_in(const json_t *object, const char *key)
{
	struct parsed_cell cell = { .type = CELL_NUMBER };

	return import_json_number(json_object_get(object, key), &cell.value)
		       ? cell
		       : read_decimal(string_in(object, key));
}

enum perf_line perf_parse_object(struct perf_parser *p, const json_t *object,
				 struct perf_stat_count *c)
{
	static const char *const places[] = { "core",	"cache", "cluster", "die",
					      "socket", "node",	 "thread" };
	struct parsed_cell time = number_in(object, "interval"), cpu = number_in(object, "cpu");

	*c = (struct perf_stat_count){ .has_time = time.type == CELL_NUMBER,
				       .time_s = time.value,
				       .place = "",
				       .count = number_in(object, "counter-value"),
				       .unit = string_in(object, "unit"),
				       .event = string_in(object, "event"),
				       .cgroup = string_in(object, "cgroup"),
				       .estimated = is_partial(number_in(object, "pcnt-running")) };
	for (size_t i = 0; i < COUNT_OF(places) && !*c->place; i++)
		c->place = string_in(object, places[i]);
	c->is_thread = json_object_get(object, "thread");
	if (cpu.type == CELL_NUMBER) {
		p->text.size = 0;
		bytes_add(&p->text, "CPU", 3);
		number_format((char *)bytes_room(&p->text, NUMBER_TEXT_SIZE), cpu.value);
		c->place = (const char *)p->text.data;
	}
	if (!*c->event)
		return json_object_get(object, "metric-value") ? PERF_REMARK : PERF_OTHER;
	return c->count.type == CELL_TEXT ? PERF_OTHER : PERF_COUNT;
}

void perf_parser_free(struct perf_parser *p)
{
	row_free(&p->row);
	free(p->text.data);
	free(p->event.data);
	free(p->thread.data);
}
