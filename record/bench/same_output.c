#include "record/bench/same_output.h"

static const char *other_side(const struct matrix_cell *first_cell, const struct matrix_cell *cell)
{
	return first_cell == cell ? "its own first run" : first_cell->variant;
}

int same_output_check_outputs(const char *option, const struct matrix_cell *first_cell,
			      const struct capture *first, const struct matrix_cell *cell,
			      const struct capture *output, struct error *err)
{
	struct difference d = capture_compare(first, output);

	if (!d.line)
		return 0;
	bench_fail(cell, err, "%s: line %zu differs\n  %.100s: %s\n  %.100s: %s", option, d.line,
		   other_side(first_cell, cell), d.texts[0],
		   first_cell == cell ? "this run" : cell->variant, d.texts[1]);
	free(d.texts[0]);
	free(d.texts[1]);
	return -1;
}

/* Returns 1 or 0 for whether there is one, and leaves it out of the output's size; or -1. */
static int read_report(struct bench *b, const struct matrix_cell *cell, struct error *err)
{
	off_t start = b->output.size > REPORTED_MAX_BYTES ? b->output.size - REPORTED_MAX_BYTES : 0;
	AUTO_FREE char *text = capture_text(&b->output, start, REPORTED_MAX_BYTES);
	const char *line = reported_last_line(text);
	int found = start && line == text
			    ? error_set(err, STATUS_FAILED, "it is over the limit of 1 MiB")
			    : reported_parse(&b->reported, line, err);

	if (found > 0)
		b->output.size = start + (line - text);
	return found < 0 ? bench_fail(cell, err, "--report: its last line is no report: %s",
				      err->text)
			 : found;
}

static int check_report(struct bench *b, const struct matrix_cell *cell, int reports,
			struct error *err)
{
	const struct reference *first = &b->reference;
	const char *other = other_side(first->cell, cell), *checksum = b->reported.checksum;

	if (reports != cell->workload->reports)
		return bench_fail(
			cell, err,
			"--report: its last line is %s JSON object, unlike that of %.200s",
			reports ? "a" : "not a", other);
	if (first->has_seconds != (reported_find(&b->reported, REPORTED_SECONDS) != NULL))
		return bench_fail(cell, err,
				  "--report: it reports %s" REPORTED_SECONDS ", unlike %.200s",
				  first->has_seconds ? "no " : "", other);
	if (first->checksum && checksum ? strcmp(first->checksum, checksum) != 0
					: first->checksum != checksum)
		return bench_fail(cell, err,
				  "--report: its checksum is %.150s, but that of %.200s is %.150s",
				  checksum ? checksum : "missing", other,
				  first->checksum ? first->checksum : "missing");
	return 0;
}

static void become_reference(struct bench *b, const struct matrix_cell *cell, int reports)
{
	struct reference *r = &b->reference;

	r->cell = cell;
	r->checksum = b->reported.checksum ? xstrdup(b->reported.checksum) : NULL;
	r->has_seconds = reported_find(&b->reported, REPORTED_SECONDS);
	cell->workload->reports = reports;
	if (b->options->same_output) {
		r->output = b->output;
		b->output = (struct capture){ .fd = -1 };
	}
}

int same_output_check_run(struct bench *b, const struct matrix_cell *cell, struct error *err)
{
	const struct reference *first = &b->reference;
	int reports = b->options->report ? read_report(b, cell, err) : 0;

	if (reports < 0)
		return -1;
	if (!first->cell) {
		become_reference(b, cell, reports);
		return 0;
	}
	if (check_report(b, cell, reports, err) < 0)
		return -1;
	return b->options->same_output
		       ? same_output_check_outputs("--same-output", first->cell, &first->output,
						   cell, &b->output, err)
		       : 0;
}

void same_output_forget(struct reference *reference)
{
	capture_close(&reference->output);
	free(reference->checksum);
	*reference = (struct reference){ .output.fd = -1 };
}
