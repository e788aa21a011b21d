#include "record/import/import.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/strings.h"

static char *placed_text(const struct import *im, uint64_t line, const char *fmt, va_list args)
	__attribute__((format(printf, 3, 0)));

static char *placed_text(const struct import *im, uint64_t line, const char *fmt, va_list args)
{
	AUTO_FREE char *cause = xvasprintf(fmt, args);

	return line ? xasprintf("%s: line %" PRIu64 ": %s", im->name, line, cause)
		    : xasprintf("%s: %s", im->name, cause);
}

void import_warn(struct import *im, uint64_t line, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	AUTO_FREE char *text = placed_text(im, line, fmt, args);
	va_end(args);
	if (im->options->warn)
		im->options->warn(text);
}

void import_warn_partial(struct import *im, uint64_t line, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	AUTO_FREE char *text = placed_text(im, line, fmt, args);
	va_end(args);
	if (im->options->warn_partial)
		im->options->warn_partial(text);
}

int import_fail(struct import *im, uint64_t line, struct error *err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	AUTO_FREE char *text = placed_text(im, line, fmt, args);
	va_end(args);
	error_set(err, STATUS_FAILED, "%s", text);
	return -1;
}

void import_skip(struct import *im, uint64_t line, const char *fmt, ...)
{
	if (im->skipped.count++ && line >= im->skipped.first_line)
		return;
	free(im->skipped.first_cause);
	im->skipped.first_cause = FORMAT_ARGUMENTS(fmt);
	im->skipped.first_line = line;
}

static void put_user_tags(struct import *im)
{
	for (size_t i = 0; i < im->options->tags.count; i++)
		log_set_tag(im->log, im->options->tags.items[i].key,
			    im->options->tags.items[i].value);
}

void import_set_tag(struct import *im, const char *key, const char *value)
{
	for (size_t i = 0; i < im->options->tags.count; i++)
		if (!strcmp(key, im->options->tags.items[i].key))
			return;

	AUTO_FREE char *trimmed = copy_trimmed(value, value + strlen(value));
	log_set_tag(im->log, key, trimmed);
}

void import_begin_run(struct import *im, int64_t wall_ns, int64_t monotonic_ns)
{
	log_begin_run(im->log, wall_ns, monotonic_ns);
	log_set_info(im->log, INFO_IMPORT_FORMAT, "%s", im->format->name);
	log_set_info(im->log, INFO_IMPORT_FILE, "%s", im->name);
	put_user_tags(im);
	im->in_run = true;
	im->runs++;
}

int import_end_run(struct import *im, int64_t end_ns, struct error *err)
{
	/* Again, in case the format has set a tag of the same key through the writer. */
	put_user_tags(im);
	im->in_run = false;
	return log_end_run(im->log, end_ns, err);
}

const char *import_add_unique(struct names *names, const char *name)
{
	size_t known = names->count, index = names_add(names, name);

	/* Past a few, the numbers jump, so that many of one name cost no more than a few. */
	for (size_t copy = 2; index < known; copy++)
		index = names_addf(names, "%s#%zu", name, copy < 10 ? copy : known + copy);
	return names->items[index].text;
}

ssize_t import_read_bytes(void *import, void *data, size_t size, struct error *err)
{
	struct import *im = import;

	if (!im->start.size)
		return gunzip_read(&im->gunzip, data, size, err);
	size = size < im->start.size ? size : im->start.size;
	memcpy(data, im->start.data, size);
	im->start.size -= size;
	memmove(im->start.data, im->start.data + size, im->start.size);
	return (ssize_t)size;
}

const struct import_format *import_line_owner(const struct import *im, const char *line)
{
	for (const struct import_format *const *f = im->formats; *f; f++)
		if ((*f)->owns_line && (*f)->owns_line(line))
			return *f;
	return NULL;
}

void import_note_foreign(struct import *im, uint64_t line, const char *text)
{
	if (im->foreign.format)
		return;
	im->foreign.format = import_line_owner(im, text);
	im->foreign.first_line = line;
}

int import_next_own_line(struct import *im, struct text_line *line, struct error *err)
{
	int got;

	while ((got = text_next(im->text, line, err)) > 0 && !im->format->owns_line(line->text))
		import_note_foreign(im, line->number, line->text);
	return got;
}
