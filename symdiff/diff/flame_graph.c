#include "symdiff/diff/flame_graph.h"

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

enum shade { SHADE_UNCHANGED, SHADE_HIGHER, SHADE_LOWER };

static const struct {
	const char *name, *fill, *meaning;
} shades[] = {
	{ "unchanged", "#dddddd", "no change found" },
	{ "higher", "#f4796b", "higher" },
	{ "lower", "#6fb1f0", "lower" },
};

/* A verdict is on a function. It colours those of its calls that moved the same way. */
static enum shade shade_of(const struct diff *d, const struct call *call)
{
	const double *judged = d->settings->attribution == TO_INCLUSIVE ? call->total : call->own;
	enum verdict verdict = call->row ? call->row->verdict : VERDICT_INCONCLUSIVE;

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

static void print_tooltip(const struct diff *d, struct out *out, const struct call *call,
			  const char *label)
{
	char base[DIFF_TEXT_SIZE], head[DIFF_TEXT_SIZE], change[DIFF_TEXT_SIZE];
	const struct function *f = call->function;

	out_text(out, "<title>");
	out_xml_text(out, label);
	if (f && (*f->file || *f->module)) {
		out_text(out, " in ");
		out_xml_text(out, *f->file ? f->file : f->module);
	}
	out_printf(out, "\nhere, with what it calls: %s to %s per run",
		   diff_weight_text(d, call->total[SIDE_BASE], base),
		   diff_weight_text(d, call->total[SIDE_HEAD], head));
	if (call->row)
		out_printf(out, "\nthe function, wherever it is called: %s to %s (%s) %s",
			   diff_weight_text(d, call->row->per_run[SIDE_BASE], base),
			   diff_weight_text(d, call->row->per_run[SIDE_HEAD], head),
			   diff_percent_text(call->row->change.estimate, change),
			   call->row->has_verdict ? verdict_name(call->row->verdict) : "");
	out_text(out, "</title>");
}

/* The caller frees it. */
static char *label_of(const struct diff *d, const struct call *call, enum shade shade)
{
	char change[DIFF_TEXT_SIZE];

	if (!call->function && call->depth)
		return xasprintf("%s=%s", diff_group_key(d), call->name);
	if (shade == SHADE_UNCHANGED)
		return xstrdup(call->name);
	return xasprintf("%s %s", call->name,
			 diff_percent_text(call->row->change.estimate, change));
}

static void print_call(const struct diff *d, struct out *out, const struct call *call,
		       double pixels_per_weight, int y)
{
	double x = MARGIN + call->start * pixels_per_weight,
	       width = call->width * pixels_per_weight;
	enum shade shade = shade_of(d, call);
	AUTO_FREE char *label = label_of(d, call, shade);

	out_printf(out, "<g class=\"%s\">", shades[shade].name);
	print_tooltip(d, out, call, label);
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
		if (!is_used[i])
			continue;
		out_printf(out,
			   "<rect x=\"%.1f\" y=\"52\" width=\"12\" height=\"12\" fill=\"%s\"/>", x,
			   shades[i].fill);
		print_text(out, x + 17, 62, shades[i].meaning, WIDTH, "");
		x += 36 + LETTER_WIDTH * (double)strlen(shades[i].meaning);
	}
	print_text(out, x, 62, "Width is the weight per run, on the heavier side.", WIDTH,
		   " fill=\"#666666\"");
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
