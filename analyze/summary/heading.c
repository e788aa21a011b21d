#include "analyze/summary/heading.h"

#include "common/base/duration.h"
#include "common/output/table.h"

#define MAX_NOTES_SHOWN 5
#define MAX_TAGS_SHOWN 8
#define MAX_TITLE_BYTES 200

static void add_if_known(char **line, const char *before, const char *text)
{
	if (text && *text)
		xappendf(line, "%s%s", before, text);
}

static void print_title(struct out *o, const struct log_run *run, int64_t duration_ns)
{
	const char *what = run_info(run, INFO_COMMAND), *status = run_info(run, INFO_EXIT_STATUS);
	char time[NUMBER_TEXT_SIZE];

	if (!what)
		what = run_info(run, INFO_IMPORT_FILE);
	AUTO_FREE char *title =
		xasprintf("Run %d%s%.*s  (%s", run->number, what ? ": " : "", MAX_TITLE_BYTES,
			  what ? what : "", duration_format(time, duration_ns));
	add_if_known(&title, " on ", run_info(run, INFO_HOST));
	add_if_known(&title, ", exit status ", status && strcmp(status, "0") != 0 ? status : NULL);
	out_paragraph(o, STYLE_BOLD, "%s)", title);
}

/* An import's constant columns become tags, and some of them also describe the GPU. */
static bool is_in_gpu_line(const struct log_run *run, const struct attribute *tag)
{
	static const char *const details[] = { "model", "address", "driver", "uuid" };
	int size = (int)strcspn(tag->key, ".");
	bool found = false;

	for (size_t i = 0; i < COUNT_OF(details); i++) {
		AUTO_FREE char *key = xasprintf("%.*s.%s", size, tag->key, details[i]);
		const char *text = run_info(run, key);

		if (!text && !i)
			return false;
		found |= text && !strcmp(text, tag->text);
	}
	return found;
}

static void print_tags(struct out *o, const struct log_run *run)
{
	AUTO_FREE char *line = NULL;
	size_t count = 0;

	for (size_t i = 0; i < run->attributes.count; i++) {
		const struct attribute *a = &run->attributes.items[i];

		if (a->kind != ATTRIBUTE_TAG || !*a->text || is_in_gpu_line(run, a) ||
		    count++ >= MAX_TAGS_SHOWN)
			continue;
		xappendf(&line, "%s%s=%s", count > 1 ? "  " : "", a->key, a->text);
	}
	if (count > MAX_TAGS_SHOWN)
		xappendf(&line, "  and %zu more: see gpudump --info", count - MAX_TAGS_SHOWN);
	if (line)
		out_paragraph(o, STYLE_PLAIN, "%s", line);
}

/* Our numbering can differ from the vendor's, so each GPU is named in full. The caller frees it. */
static char *describe_gpu(const struct log_run *run, const char *gpu)
{
	static const char *const details[][2] = { { "model", ": " },
						  { "address", ", " },
						  { "driver", ", " },
						  { "vendor_index", ", vendor's index " },
						  { "uuid", ", " } };
	char *line = xstrdup("");

	for (size_t i = 0; i < COUNT_OF(details); i++) {
		AUTO_FREE char *key = xasprintf("%s.%s", gpu, details[i][0]);

		add_if_known(&line, details[i][1], run_info(run, key));
	}
	return line;
}

/* GPUs of which the log says the same share a line. */
static void print_gpus(struct out *o, const struct log_run *run)
{
	struct names descriptions = { 0 };
	ARRAY(char *) gpus = { 0 };

	for (size_t i = 0; i < run->attributes.count; i++) {
		const struct attribute *a = &run->attributes.items[i];
		const char *dot = strrchr(a->key, '.');

		if (a->kind != ATTRIBUTE_INFO || !dot || strcmp(dot, ".model") != 0)
			continue;

		AUTO_FREE char *gpu = xstrndup(a->key, (size_t)(dot - a->key));
		AUTO_FREE char *description = describe_gpu(run, gpu);
		size_t index = names_add(&descriptions, description);
		if (index == gpus.count)
			*ARRAY_ADD(gpus) = xstrdup(gpu);
		else if (gpus.items)
			xappendf(&gpus.items[index], ", %s", gpu);
	}
	for (size_t i = 0; i < gpus.count; i++)
		out_paragraph(o, STYLE_PLAIN, "%s%s", gpus.items[i], descriptions.items[i].text);
	ARRAY_FREE_ALL(gpus);
	names_clear(&descriptions);
}

void heading_of_run(struct out *o, const struct log_run *run, int64_t duration_ns,
		    const struct notes *notes)
{
	print_title(o, run, duration_ns);
	print_tags(o, run);
	print_gpus(o, run);
	for (size_t i = 0; i < notes->count && i < MAX_NOTES_SHOWN; i++) {
		AUTO_FREE char *note = note_describe(&notes->items[i]);

		out_paragraph(o, STYLE_DOUBTFUL, "%s", note);
	}
	if (notes->count > MAX_NOTES_SHOWN)
		out_printf(o, "%zu more notes: see gpudump --info\n",
			   notes->count - MAX_NOTES_SHOWN);
}

void heading_of_group(struct out *o, const struct run_group *group)
{
	AUTO_FREE char *title =
		xasprintf("Mean of %zu run%s", group->runs, group->runs == 1 ? "" : "s");

	add_if_known(&title, "  variant=", group->first.variant_tag);
	add_if_known(&title, "  workload=", group->workload);
	out_paragraph(o, STYLE_BOLD, "%s", title);
}
