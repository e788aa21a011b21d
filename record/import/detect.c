#include "record/import/detect.h"

#include <string.h>

#include "record/import/formats.h"
#include "record/import/table/layout.h"
#include "record/import/unread_formats.h"

#define START_SIZE (64u << 10)

/* The caller frees it. */
static char *format_names(void)
{
	char *names = NULL;

	for (const struct import_format *const *f = import_formats; *f; f++)
		xappendf(&names, "%s%s", names ? ", " : "", (*f)->name);
	return names;
}

const struct import_format *import_format_named(const char *name, struct error *err)
{
	for (const struct import_format *const *f = import_formats; *f; f++)
		if (!strcmp(name, (*f)->name))
			return *f;

	AUTO_FREE char *names = format_names();
	error_set(err, STATUS_USAGE, "there is no format '%s'; the formats are %s", name, names);
	return NULL;
}

static bool claims(const struct import_format *format, const struct head *head)
{
	if (format->detect && format->detect(head))
		return true;
	for (size_t i = 0; format->owns_line && i < head->lines.count; i++)
		if (format->owns_line(head->lines.items[i]))
			return true;
	return false;
}

static bool is_wanted(const struct import *im, const struct import_format *format)
{
	return format->holds_samples || format->holds_launches || !im->options->only_samples;
}

static const struct import_format *claimant(const struct import *im)
{
	const struct import_format *named = im->options->format;

	if (named)
		return im->head.complete || claims(named, &im->head) ? named : NULL;
	for (const struct import_format *const *f = import_formats; *f; f++)
		if (is_wanted(im, *f) && claims(*f, &im->head))
			return *f;
	return layout_is_asked_for(im) && !unread_format_advice(&im->head) ? &table_format : NULL;
}

static const char *first_words(const struct head *head)
{
	for (size_t i = 0; i < head->lines.count; i++)
		if (head->lines.items[i][strspn(head->lines.items[i], " \t")])
			return head->lines.items[i];
	return NULL;
}

static int search_to_end(struct import *im, struct error *err)
{
	const char *first = first_words(&im->head), *advice = unread_format_advice(&im->head);
	struct text_line line;
	int got;

	while ((got = text_next(im->text, &line, err)) > 0) {
		im->format = import_line_owner(im, line.text);
		if (im->format && is_wanted(im, im->format)) {
			text_unread(im->text, &line);
			return 0;
		}
	}
	if (got < 0)
		return -1;
	if (!first)
		return error_set(err, STATUS_FAILED, "%s is empty", im->name);
	if (advice)
		return import_fail(im, 0, err, "%s", advice);
	if (layout_lacks_time(&im->head))
		return import_fail(im, 0, err,
				   "%s; a table of runs needs a column named " TAG_VARIANT,
				   TABLE_NO_TIME);
	if (im->options->only_samples)
		return import_fail(
			im, 0, err,
			"no samples in it: it is not a log, perf script's text or folded "
			"stacks, and has no line such as [TAG] pc=0x4011d0");

	AUTO_FREE char *names = format_names();
	import_fail(im, 0, err, "unknown format; its first line is '%.120s%s'. The formats are %s",
		    first, strlen(first) > 120 ? "..." : "", names);
	return -1;
}

/* It waits for more input only while what has come could be the start of a signature. */
static int detect_binary(struct import *im, struct error *err)
{
	struct bytes *start = &im->start;

	for (const struct import_format *const *f = import_formats; *f && !im->format; f++) {
		size_t size = (*f)->signature ? strlen((*f)->signature) : 0;

		while (start->size < size &&
		       (!start->size || !memcmp(start->data, (*f)->signature, start->size))) {
			ssize_t got = gunzip_read(&im->gunzip, bytes_room(start, START_SIZE),
						  START_SIZE, err);

			if (got <= 0)
				return (int)got;
			start->size += (size_t)got;
		}
		if (size && start->size >= size && !memcmp(start->data, (*f)->signature, size))
			im->format = *f;
	}
	return 0;
}

int detect_format(struct import *im, struct error *err)
{
	if (detect_binary(im, err) < 0)
		return -1;
	while (!im->format && !im->head.complete) {
		size_t known = im->head.lines.count;

		if (text_extend_head(im->text, &im->head, err) < 0)
			return -1;
		/* A file is judged on all of its head, however its reads fall. */
		if (im->head.complete || (!im->is_file && im->head.lines.count > known))
			im->format = claimant(im);
	}
	return im->format ? 0 : search_to_end(im, err);
}
