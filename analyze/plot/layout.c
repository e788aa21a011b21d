#include "analyze/plot/layout.h"

#include <math.h>

#include "analyze/plot/outliers.h"
#include "common/cli/selection.h"
#include "common/log/gpu_name.h"

/* A line would look flat beside one that is this many times higher. */
#define DWARFED_BY 10
/* Above this, a percentage is not a share of something, but counts CPUs, say. */
#define MAX_SHARE 105

/* Panels come in this order. */
enum section { SECTION_BUSY, SECTION_STARVED, SECTION_GPU, SECTION_OTHER, SECTIONS };

struct planner {
	struct layout layout;
	struct names panel_keys, gpus, runs;
};

/* What follows gpuN, or NULL if the stream is not a GPU's. */
static const char *quantity_of(const char *name)
{
	size_t size = gpu_name_size(name);

	return size ? name + size + 1 : NULL;
}

static enum section section_of(const struct line *line)
{
	const char *quantity = quantity_of(line->name);

	if (!quantity)
		return pattern_matches("proc.gpu*", line->name) ? SECTION_GPU : SECTION_OTHER;
	if (pattern_matches("busy*", quantity))
		return SECTION_BUSY;
	return strcmp(quantity, "starved") ? SECTION_GPU : SECTION_STARVED;
}

static double height_of(struct extent e)
{
	return e.weight > 0 ? fmax(fabs(e.min), fabs(e.max)) : 0;
}

/* Should it leave the panel of the highest line in its section and unit? */
static bool is_dwarfed(const struct chart *chart, const struct extent *extents, size_t index)
{
	const struct line *line = chart->lines.items[index];
	double height = height_of(extents[index]), highest = 0, lowest = INFINITY;

	for (size_t i = 0; i < chart->lines.count; i++) {
		const struct line *other = chart->lines.items[i];

		if (other->unit != line->unit || section_of(other) != section_of(line) ||
		    height_of(extents[i]) == 0)
			continue;
		highest = fmax(highest, height_of(extents[i]));
		lowest = fmin(lowest, height_of(extents[i]));
	}
	/* A line of zeros needs no panel to itself. */
	height = height > 0 ? height : lowest;
	if (!strcmp(chart->units.items[line->unit].text, "%"))
		return height <= MAX_SHARE;
	return height * DWARFED_BY < highest;
}

/* `quantity` is NULL for a panel that holds any lines of the unit. */
static struct panel *panel_for(struct planner *p, const struct line *line, const char *quantity,
			       bool is_low)
{
	const char *unit = p->layout.chart->units.items[line->unit].text;
	size_t index = names_addf(&p->panel_keys, "%d %d %zu %s", section_of(line), is_low,
				  line->unit, quantity ? quantity : "");

	if (index == p->layout.panels.count)
		ARRAY_ADD(p->layout.panels)->title = !quantity ? xstrdup(unit)
						     : *unit ? xasprintf("%s [%s]", quantity, unit)
							     : xstrdup(quantity);
	return &p->layout.panels.items[index];
}

/* A panel compares runs if they are overlaid, or else GPUs if there are several. */
static void place_line(struct planner *p, const struct extent *extents, size_t index)
{
	const struct line *line = p->layout.chart->lines.items[index];
	size_t gpu_size = p->gpus.count > 1 ? gpu_name_size(line->name) : 0;
	struct panel_line added = { .line = line, .all = extents[index] };
	struct panel *panel;

	if (line->run) {
		panel = panel_for(p, line, line->name, false);
		added.label = xstrdup(line->run);
		added.colour = names_add(&p->runs, line->run);
	} else if (gpu_size) {
		panel = panel_for(p, line, quantity_of(line->name), false);
		added.label = xstrndup(line->name, gpu_size);
		added.colour = names_find(&p->gpus, added.label);
		panel->has_majority = true; /* until outliers_mark() has looked */
	} else {
		panel = panel_for(p, line, NULL, is_dwarfed(p->layout.chart, extents, index));
		added.label = xstrdup(line->name);
		added.colour = panel->lines.count;
	}
	*ARRAY_ADD(panel->lines) = added;
	panel->all = extents_joined(panel->all, added.all);
}

static void place_lines(struct planner *p)
{
	const struct chart *chart = p->layout.chart;
	AUTO_FREE struct extent *extents = xcalloc(chart->lines.count + 1, sizeof(*extents));

	for (size_t i = 0; i < chart->lines.count; i++) {
		const char *name = chart->lines.items[i]->name;

		extents[i] = chart_column(chart, chart->lines.items[i], 0, 1);
		if (quantity_of(name))
			names_add_bytes(&p->gpus, name, gpu_name_size(name));
	}
	for (enum section section = 0; section < SECTIONS; section++)
		for (size_t i = 0; i < chart->lines.count; i++)
			if (extents[i].weight > 0 && section_of(chart->lines.items[i]) == section)
				place_line(p, extents, i);
	for (size_t i = 0; i < p->layout.panels.count; i++)
		if (p->layout.panels.items[i].has_majority)
			outliers_mark(chart, &p->layout.panels.items[i]);
}

static bool are_of_one_quantity(const struct strip *a, const struct strip *b)
{
	const char *quantity = quantity_of(a->title), *other = quantity_of(b->title);

	return a == b || (a->kind == STRIP_STATES && b->kind == STRIP_STATES && quantity && other &&
			  !strcmp(quantity, other));
}

/* Rows for the strip at `first` and for the same state of the other GPUs. If most of them agree,
 * those share a row, so that the rest stand out. */
static void place_strips_like(struct layout *layout, size_t first, bool *is_placed)
{
	const struct chart *chart = layout->chart;
	ARRAY(const struct strip *) like = { 0 };
	const struct strip *common = NULL;
	size_t lead = 0, agreeing = 0;

	for (size_t i = first; i < chart->strips.count; i++) {
		if (!are_of_one_quantity(chart->strips.items[first], chart->strips.items[i]))
			continue;
		*ARRAY_ADD(like) = chart->strips.items[i];
		is_placed[i] = true;
		/* Boyer-Moore: if there is a majority, it has the lead at the end. */
		common = lead ? common : chart->strips.items[i];
		lead = strips_agree(chart, common, chart->strips.items[i]) ? lead + 1 : lead - 1;
	}
	for (size_t i = 0; i < like.count; i++)
		agreeing += strips_agree(chart, common, like.items[i]);

	bool shares_row = like.count > 2 && 2 * agreeing > like.count;
	for (size_t i = 0; i < like.count; i++)
		if (!shares_row || !strips_agree(chart, common, like.items[i]))
			*ARRAY_ADD(layout->rows) =
				(struct strip_row){ like.items[i], xstrdup(like.items[i]->title) };
	if (shares_row)
		*ARRAY_ADD(layout->rows) = (struct strip_row){
			common, xasprintf("%s.%s", agreeing == like.count ? "gpu*" : "others",
					  quantity_of(common->title))
		};
	free(like.items);
}

/* gpuN.throttle says in words what nvidia-smi's columns of reasons say in bits. */
static bool is_redundant(const struct chart *chart, const struct strip *strip)
{
	if (!pattern_matches("*.clocks_*_reasons.*", strip->title))
		return false;
	for (size_t i = 0; i < chart->strips.count; i++)
		if (pattern_matches("*.throttle", chart->strips.items[i]->title))
			return true;
	return false;
}

struct layout layout_of(const struct chart *chart)
{
	struct planner p = { .layout.chart = chart };
	AUTO_FREE bool *is_placed = xcalloc(chart->strips.count + 1, sizeof(*is_placed));

	for (enum strip_kind kind = 0; kind < STRIP_KINDS; kind++)
		for (size_t i = 0; i < chart->strips.count; i++)
			if (chart->strips.items[i]->kind == kind && !is_placed[i] &&
			    !is_redundant(chart, chart->strips.items[i]))
				place_strips_like(&p.layout, i, is_placed);
	place_lines(&p);
	names_clear(&p.panel_keys);
	names_clear(&p.gpus);
	names_clear(&p.runs);
	return p.layout;
}

void layout_clear(struct layout *layout)
{
	for (size_t i = 0; i < layout->panels.count; i++) {
		struct panel *panel = &layout->panels.items[i];

		for (size_t k = 0; k < panel->lines.count; k++)
			free(panel->lines.items[k].label);
		free(panel->lines.items);
		free(panel->title);
	}
	for (size_t i = 0; i < layout->rows.count; i++)
		free(layout->rows.items[i].title);
	free(layout->panels.items);
	free(layout->rows.items);
}
