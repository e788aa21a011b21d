#include "analyze/summary/cells.h"

#include <math.h>

#define MAX_FOOTNOTES 26
#define JOULES_PER_KWH 3.6e6

char *noted_text(struct summary_table *s, const char *text, const char *note)
{
	if (!*text || !*note)
		return xstrdup(text);

	size_t footnote = names_add(&s->footnotes, note);
	return xasprintf("(%c) %s", footnote < MAX_FOOTNOTES ? 'a' + (int)footnote : '*', text);
}

void add_quantity(struct summary_table *s, struct table *t, double value, const char *unit,
		  const char *note)
{
	/* From a megajoule on, people think of energy as it is billed. */
	bool is_kwh = !strcmp(unit, "J") && fabs(value) >= 1e6;
	char text[QUANTITY_TEXT_SIZE];

	quantity_format(text, is_kwh ? value / JOULES_PER_KWH : value, is_kwh ? "kWh" : unit,
			TABLE_DIGITS);

	AUTO_FREE char *noted = noted_text(s, text, note);
	table_cell(t, *text && *note ? STYLE_DOUBTFUL : STYLE_PLAIN, "%s", noted);
}

void print_footnotes(struct summary_table *s)
{
	out_text(s->out, s->footnotes.count ? "\n" : "");
	for (size_t i = 0; i < s->footnotes.count && i < MAX_FOOTNOTES; i++)
		out_paragraph(s->out, STYLE_PLAIN, "(%c) %s", 'a' + (int)i,
			      s->footnotes.items[i].text);
	if (s->footnotes.count > MAX_FOOTNOTES)
		out_text(s->out, "(*) see the note in --format csv\n");
	names_clear(&s->footnotes);
}
