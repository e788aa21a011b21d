/*
 * What nvidia-smi prints with no options, again and again: a date, a banner, and for each GPU
 *
 *	|   0  Tesla T4            Off  | 00000000:00:04.0 Off |                    0 |
 *	| N/A   38C    P8     9W /  70W |      2MiB / 15360MiB |      0%      Default |
 */
#include "common/base/strings.h"
#include "record/import/monitor/nvidia_smi.h"
#include "record/import/table/heading.h"
#include "record/import/table/made_rows.h"

#define BANNER "| NVIDIA-SMI "
#define DRIVER "Driver Version:"

/* A line has three boxes between its bars. */
enum { LEFT = 1, MIDDLE, RIGHT, CELLS = RIGHT + 2 };

struct smi_reader {
	struct made_rows rows;
	struct text_row line, first,
		words; /* `first` is the GPU's first line, until its second comes */
	char *date, *driver;
};

/* The box's word of this index. It is good until the next call. */
static const char *word_of(struct smi_reader *r, const char *box, size_t index)
{
	row_split(&r->words, box, ' ');
	return index < r->words.cells.count ? r->words.cells.items[index] : "N/A";
}

/* Both sides of "9W / 70W". A side that is not a reading may be several words. */
static void add_pair(struct smi_reader *r, const char *text, const char *used, const char *limit)
{
	const char *slash = strstr(text, " / ");
	AUTO_FREE char *left = copy_trimmed(text, slash ? slash : text + strlen(text));

	made_rows_add(&r->rows, left, "%s", used);
	made_rows_add(&r->rows, slash ? slash + strlen(" / ") : left, "%s", limit);
}

static const char *after_words(const char *text, size_t count)
{
	while (count--) {
		text += strcspn(text, " ");
		text += strspn(text, " ");
	}
	return text;
}

static int take_gpu(struct smi_reader *r, uint64_t line, struct error *err)
{
	char *const *first = r->first.cells.items, *const *second = r->line.cells.items;
	/* The name lies between the index and the persistence mode. */
	const char *name_start = after_words(first[LEFT], 1), *name_end = strrchr(name_start, ' ');
	AUTO_FREE char *name = copy_trimmed(name_start, name_end ? name_end : name_start);

	if (r->date)
		made_rows_add(&r->rows, r->date, "timestamp");
	made_rows_add(&r->rows, word_of(r, first[LEFT], 0), "index");
	made_rows_add(&r->rows, name, "name");
	made_rows_add(&r->rows, word_of(r, first[MIDDLE], 0), "pci.bus_id");
	made_rows_add(&r->rows, r->driver ? r->driver : "", "driver_version");
	made_rows_add(&r->rows, word_of(r, second[RIGHT], 0), "utilization.gpu");
	add_pair(r, after_words(second[LEFT], 3), "power.draw", "power.limit");
	add_pair(r, second[MIDDLE], "memory.used", "memory.total");
	made_rows_add(&r->rows, word_of(r, second[LEFT], 1), "temperature.gpu");
	made_rows_add(&r->rows, word_of(r, second[LEFT], 0), "fan.speed");
	made_rows_add(&r->rows, word_of(r, second[LEFT], 2), "pstate");
	return made_rows_take(&r->rows, line, err);
}

static void replace(char **kept, const char *text)
{
	free(*kept);
	*kept = copy_trimmed(text, text + strlen(text));
}

static int take_line(struct smi_reader *r, const struct text_line *line, struct error *err)
{
	const char *driver = strstr(line->text, DRIVER), *bar = strchr(line->text, '|');
	bool is_second = r->first.cells.count;
	int rc = 0;

	/* Whatever a logger puts before the box is left out. */
	row_split(&r->line, bar ? bar : "", '|');

	bool has_boxes = r->line.cells.count == CELLS;
	if (is_second && has_boxes && strstr(r->line.cells.items[LEFT], " / "))
		rc = take_gpu(r, line->number, err);
	else if (is_second)
		import_skip(r->rows.reader.im, line->number, "it is not the second line of a GPU");
	r->first.cells.count = 0;
	if (has_boxes && is_digit(*r->line.cells.items[LEFT]) &&
	    key_matches("*:*:*.*", r->line.cells.items[MIDDLE]))
		row_copy(&r->first, &r->line);
	else if (driver)
		replace(&r->driver, word_of(r, driver + strlen(DRIVER), 0));
	else if (!bar && line->ended && strchr(line->text, ':') && line_is_date(line->text))
		replace(&r->date, line->text);
	return rc;
}

static int read_tables(struct import *im, struct error *err)
{
	struct smi_reader r = { 0 };
	struct text_line line;
	int rc;

	made_rows_open(&r.rows, im, &nvidia_smi_dialect);
	while ((rc = text_next(im->text, &line, err)) > 0 && (rc = take_line(&r, &line, err)) >= 0)
		;
	rc = made_rows_close(&r.rows, rc, err);
	row_free(&r.line);
	row_free(&r.first);
	row_free(&r.words);
	free(r.date);
	free(r.driver);
	return rc;
}

/* Many a job's log starts with one such table, and then has what its reader is after. */
static bool detect(const struct head *head)
{
	size_t banners = 0, boxed = 0, other = 0;

	for (size_t i = 0; i < head->lines.count; i++) {
		const char *line = head->lines.items[i];

		banners += strstr(line, BANNER) != NULL;
		boxed += strchr(line, '|') || strstr(line, "+--");
		other += *line && !strchr(line, '|') && !strstr(line, "+--");
	}
	return banners && (banners > 1 || head->complete) && boxed > 2 * other;
}

const struct import_format nvidia_smi_table_format = {
	.name = "nvidia-smi-table",
	.about = "nvidia-smi's default table, in a loop",
	.detect = detect,
	.read = read_tables,
};
