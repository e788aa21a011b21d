#include "symdiff/diff/flame_graph.h"

#include <math.h>

#include "common/kernel/name.h"
#include "common/output/escape.h"
#include "symdiff/diff/call_tree.h"
#include "symdiff/diff/wording.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 12
#define TOP 84
#define ROW_HEIGHT 18
#define LETTER_WIDTH 7.3 /* of a monospace font at 12 */
#define TEXT_INSET 3
#define MIN_BOX_WIDTH 0.3
#define MIN_LETTERS 3
#define MIN_KERNEL_LETTERS 24

/* Kernels' times are exact, so a large change is worth a pale colour even with no verdict. */
#define PALE_FROM_PCT 5

enum shade { SHADE_UNCHANGED, SHADE_HIGHER, SHADE_LOWER, SHADE_MORE, SHADE_LESS, SHADE_ALONE };

static const struct {
	const char *name, *fill, *meaning;
} shades[] = {
	{ "unchanged", "#dddddd", "no change found" },
	{ "higher", "#f4796b", "higher" },
	{ "lower", "#6fb1f0", "lower" },
	{ "more", "#fac6bf", "over 5% more, untested" },
	{ "less", "#c2ddf8", "over 5% less, untested" },
	{ "alone", "#f7c873", NULL },
};

static enum shade untested_shade(const struct call *call)
{
	double ratio = call->total[SIDE_HEAD] / call->total[SIDE_BASE];

	if (100 * (ratio - 1) > PALE_FROM_PCT)
		return SHADE_MORE;
	return 100 * (1 - ratio) > PALE_FROM_PCT ? SHADE_LESS : SHADE_UNCHANGED;
}

/* A verdict is on a function. It colours those of its calls that moved the same way. */
static enum shade shade_of(const struct diff *d, const struct call *call)
{
	bool with_callees = d->settings->attribution == TO_INCLUSIVE || diff_is_of_kernels(d);
	const double *judged = with_callees ? call->total : call->own;
	enum verdict verdict = call->row ? call->row->verdict : VERDICT_INCONCLUSIVE;

	if (d->table->has_one_side)
		return SHADE_ALONE;
	if (diff_is_of_kernels(d) && !(call->row && call->row->has_verdict))
		return untested_shade(call);
	if (verdict == VERDICT_HIGHER && judged[SIDE_HEAD] > judged[SIDE_BASE])
		return SHADE_HIGHER;
	if (verdict == VERDICT_LOWER && judged[SIDE_HEAD] < judged[SIDE_BASE])
		return SHADE_LOWER;
	return SHADE_UNCHANGED;
}

/* As much of the text as fits, cut between characters. */
static void print_fitted(struct out *out, const char *text, double width)
{
	size_t room = (size_t)(width / LETTER_WIDTH), letters = 0, kept = 0;

	for (size_t i = 0; text[i]; i++)
		if ((text[i] & 0xc0) != 0x80 && letters++ == room - strlen(".."))
			kept = i;
	if (letters <= room) {
		out_xml_text(out, text);
		return;
	}

	AUTO_FREE char *shorter = xasprintf("%.*s..", (int)kept, text);
	out_xml_text(out, shorter);
}

static void print_text(struct out *out, double x, int y, const char *text, double width,
		       const char *attributes)
{
	if (width < MIN_LETTERS * LETTER_WIDTH)
		return;
	out_printf(out, "<text x=\"%.1f\" y=\"%d\"%s>", x, y, attributes);
	print_fitted(out, text, width);
	out_text(out, "</text>");
}

/* Such as "2 ms to 3 ms", or one figure if there is one side. */
static void print_weights(const struct diff *d, struct out *out, const double weights[SIDE_COUNT])
{
	char text[DIFF_TEXT_SIZE];

	out_text(out, diff_weight_text(d, weights[SIDE_BASE], text));
	if (!d->table->has_one_side)
		out_printf(out, " to %s", diff_weight_text(d, weights[SIDE_HEAD], text));
}

static void print_tooltip(const struct diff *d, struct out *out, const struct call *call,
			  const char *label)
{
	const struct function *f = call->function;
	const struct diff_row *row = call->row;
	char change[DIFF_TEXT_SIZE];

	out_text(out, "<title>");
	out_xml_text(out, label);
	if (f && (*f->file || *f->module)) {
		out_text(out, " in ");
		out_xml_text(out, *f->file ? f->file : f->module);
	}
	out_text(out, diff_is_of_kernels(d) ? "\nhere: " : "\nhere, with what it calls: ");
	print_weights(d, out, call->total);
	out_text(out, d->settings->per ? " per visit" : " per run");
	if (row && f) {
		out_printf(out, "\nthe %s, wherever it is called: ",
			   weighed_names[d->table->weighed].row);
		print_weights(d, out, row->per_run);
		if (!d->table->has_one_side)
			out_printf(out, " (%s) %s", diff_percent_text(row->change.estimate, change),
				   row->has_verdict ? verdict_name(row->verdict) : "");
	}
	out_text(out, "</title>");
}

/* What follows the name, as " +50.0%". The caller frees it. */
static char *change_of(const struct call *call, enum shade shade)
{
	char change[DIFF_TEXT_SIZE];
	double here = 100 * (call->total[SIDE_HEAD] / call->total[SIDE_BASE] - 1);

	if (shade == SHADE_UNCHANGED || shade == SHADE_ALONE)
		return xstrdup("");
	return xasprintf(" %s", diff_percent_text(shade == SHADE_MORE || shade == SHADE_LESS
							  ? here
							  : call->row->change.estimate,
						  change));
}

/* A kernel's name is shortened so that the label takes `letters`. The caller frees it. */
static char *label_of(const struct diff *d, const struct call *call, enum shade shade,
		      size_t letters)
{
	AUTO_FREE char *change = change_of(call, shade);

	if (!call->function && call->depth)
		return xasprintf("%s=%s%s", diff_group_key(d), call->name, change);
	if (!call->function || !call->function->is_kernel || letters == SIZE_MAX)
		return xasprintf("%s%s", call->name, change);

	size_t width = letters > MIN_KERNEL_LETTERS + strlen(change) ? letters - strlen(change)
								     : MIN_KERNEL_LETTERS;
	AUTO_FREE char **names = kernel_short_names(&call->name, 1, width);
	AUTO_FREE char *name = names[0];
	return xasprintf("%s%s", name, change);
}

static void print_call(const struct diff *d, struct out *out, const struct call *call,
		       double pixels_per_weight, int y)
{
	double x = MARGIN + call->start * pixels_per_weight,
	       width = call->width * pixels_per_weight;
	enum shade shade = shade_of(d, call);
	AUTO_FREE char *in_full = label_of(d, call, shade, SIZE_MAX);
	AUTO_FREE char *label =
		label_of(d, call, shade, (size_t)(fmax(width - 2 * TEXT_INSET, 0) / LETTER_WIDTH));

	out_printf(out, "<g class=\"%s\">", shades[shade].name);
	print_tooltip(d, out, call, in_full);
	out_printf(out, "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"%s\"/>", x,
		   y, width > 2 ? width - 1 : width, ROW_HEIGHT - 1, shades[shade].fill);
	print_text(out, x + TEXT_INSET, y + ROW_HEIGHT - 5, label, width - 2 * TEXT_INSET, "");
	out_text(out, "</g>\n");
}

/* Only the colours that are in use, so that a graph of no change has none. */
static void print_legend(struct out *out, const bool *is_used)
{
	double x = MARGIN;

	for (size_t i = 0; i < COUNT_OF(shades); i++) {
		if (!is_used[i] || !shades[i].meaning)
			continue;
		out_printf(out,
			   "<rect x=\"%.1f\" y=\"52\" width=\"12\" height=\"12\" fill=\"%s\"/>", x,
			   shades[i].fill);
		print_text(out, x + 17, 62, shades[i].meaning, WIDTH, "");
		x += 36 + LETTER_WIDTH * (double)strlen(shades[i].meaning);
	}
	print_text(out, x, 62,
		   is_used[SHADE_ALONE] ? "Width is the weight per run."
					: "Width is the weight per run, on the heavier side.",
		   WIDTH, " fill=\"#666666\"");
	out_char(out, '\n');
}

static void print_top(const struct diff *d, struct out *out, int height)
{
	AUTO_FREE char *heading = diff_heading(d), *conclusion = diff_conclusion(d);

	out_printf(out,
		   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		   "viewBox=\"0 0 %d %d\" font-family=\"monospace\" font-size=\"12\">\n"
		   "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
		   WIDTH, height, WIDTH, height);
	print_text(out, MARGIN, 22, heading, WIDTH - 2 * MARGIN, " font-weight=\"bold\"");
	print_text(out, MARGIN, 41, conclusion, WIDTH - 2 * MARGIN, "");
}

void diff_print_flame_graph(const struct diff *d, struct out *out)
{
	struct call_tree tree = call_tree_build(d);
	double pixels_per_weight = (WIDTH - 2 * MARGIN) / tree.items->width;
	double least_weight = MIN_BOX_WIDTH / pixels_per_weight;
	bool is_used[COUNT_OF(shades)] = { false };
	uint32_t deepest = 0;

	for (const struct call *call = tree.items; call < tree.items + tree.count; call++) {
		if (call->width < least_weight)
			continue;
		deepest = call->depth > deepest ? call->depth : deepest;
		is_used[shade_of(d, call)] = true;
	}
	print_top(d, out, TOP + ((int)deepest + 1) * ROW_HEIGHT + MARGIN);
	print_legend(out, is_used);
	for (const struct call *call = tree.items; call < tree.items + tree.count; call++)
		if (call->width >= least_weight)
			print_call(d, out, call, pixels_per_weight,
				   TOP + (int)(deepest - call->depth) * ROW_HEIGHT);
	out_text(out, "</svg>\n");
	free(tree.items);
}
