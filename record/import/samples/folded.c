/* Folded stacks, as flame graph tools write them: main;parse;read 12 */
#include "record/import/samples/sample_writer.h"

#include "common/base/strings.h"

#define BLANKS " \t"
#define INLINED_MARK "_[i]"

static bool is_ignored(const char *line)
{
	line += strspn(line, BLANKS);
	return !*line || (*line == '#' && (!line[1] || is_blank(line[1])));
}

/* Reads the weight off the end, and gives the size of what is before it; 0 if there is none. */
static size_t split_weight(const char *line, size_t size, struct number *weight)
{
	while (size && is_blank(line[size - 1]))
		size--;

	size_t start = size;
	while (start && !is_blank(line[start - 1]))
		start--;
	if (!sample_weight_parse(line + start, size - start, weight))
		return 0;
	while (start && is_blank(line[start - 1]))
		start--;
	return start;
}

/* A table with semicolons has cells that are numbers; a stack has no such frames. */
static bool has_number_for_frame(const char *line, size_t size)
{
	for (size_t at = 0; at < size; at += strcspn(line + at, ";") + 1) {
		size_t end = at + strspn(line + at, "0123456789.,:/+-" BLANKS);

		if (end >= size || line[end] == ';')
			return true;
	}
	return false;
}

struct survey {
	size_t lines, stacks, deep_stacks, with_blanks, with_two_weights;
};

static struct survey survey_head(const struct head *head)
{
	struct survey s = { 0 };
	struct number weight;

	for (size_t i = 0; i < head->lines.count; i++) {
		const char *line = head->lines.items[i] + strspn(head->lines.items[i], BLANKS);
		size_t size = split_weight(line, strlen(line), &weight);

		if (is_ignored(line))
			continue;
		s.lines++;
		if (!size || has_number_for_frame(line, size))
			continue;
		s.stacks++;
		s.deep_stacks += memchr(line, ';', size) != NULL;
		s.with_blanks += strcspn(line, BLANKS ",") < size;
		s.with_two_weights += split_weight(line, size, &weight) > 0;
	}
	return s;
}

static bool detect_folded(const struct head *head)
{
	struct survey s = survey_head(head);

	if (s.deep_stacks)
		return s.stacks * 2 > s.lines;
	/* A profile with no callers is only a word and a number on each line. */
	return head->complete && s.lines && s.stacks == s.lines && !s.with_blanks;
}

/* Fills frames from the innermost, and returns how many there are; past the limit, one more. */
static size_t split_frames(char *stack, size_t size, struct stack_frame *frames)
{
	size_t count = 0, mark = strlen(INLINED_MARK);

	for (char *end = stack + size; end > stack;) {
		char *separator = memrchr(stack, ';', (size_t)(end - stack));
		char *name = separator ? separator + 1 : stack;
		bool inlined =
			(size_t)(end - name) > mark && !memcmp(end - mark, INLINED_MARK, mark);

		*(inlined ? end - mark : end) = '\0';
		if (*name && count == LOG_MAX_STACK)
			return count + 1;
		if (*name)
			frames[count++] =
				(struct stack_frame){ .function = name, .inlined = inlined };
		end = separator ? separator : stack;
	}
	return count;
}

static int take_line(struct sample_writer *writer, const struct text_line *line,
		     struct stack_frame *frames, struct error *err)
{
	char *stack = line->text + strspn(line->text, BLANKS);
	struct sample sample = { .event = "", .frames = frames };
	size_t size = split_weight(stack, strlen(stack), &sample.weight);

	if (!size || memchr(stack, TEXT_DAMAGE, size)) {
		import_skip(writer->im, line->number, "it is not a stack, a space and a weight");
		return 0;
	}
	sample.frame_count = split_frames(stack, size, frames);
	if (sample.frame_count > LOG_MAX_STACK)
		return import_fail(writer->im, line->number, err,
				   "over the limit of %d frames in a stack", LOG_MAX_STACK);
	sample_writer_put(writer, &sample);
	return 0;
}

static int read_folded(struct import *im, struct error *err)
{
	struct survey survey = survey_head(&im->head);

	if (survey.stacks > 1 && survey.with_two_weights == survey.stacks && !im->options->format)
		return import_fail(
			im, 0, err,
			"each stack has two weights, as difffolded writes them; give the two "
			"profiles themselves, or --from folded if the first is part of a name");

	struct sample_writer writer = { .im = im, .keeps_lines = true };
	AUTO_FREE struct stack_frame *frames = xcalloc(LOG_MAX_STACK, sizeof(*frames));
	struct text_line line;
	int rc;

	while ((rc = text_next(im->text, &line, err)) > 0)
		if (!is_ignored(line.text) && (rc = take_line(&writer, &line, frames, err)) < 0)
			break;
	return sample_writer_finish(&writer, rc, err);
}

const struct import_format folded_format = {
	.name = "folded",
	.about = "folded stacks",
	.holds_samples = true,
	.detect = detect_folded,
	.read = read_folded,
};
