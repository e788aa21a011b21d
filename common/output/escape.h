/*
 * Text from users stays text, wherever it goes. Bytes that are not UTF-8 become U+FFFD, but for
 * verbatim CSV.
 */
#pragma once

#include "common/output/out.h"

/* One field, quoted where it must be, with ' before what a spreadsheet would run. */
void out_csv_text(struct out *o, const char *text);
/* Takes that ' off a field that has been read: gives text, or text + 1. */
const char *csv_unguard(const char *text);
/* With its quotes. */
void out_json_text(struct out *o, const char *text);
/* null for NAN. */
void out_json_double(struct out *o, double value, int digits);
/* Fit for an element's content or a quoted attribute. */
void out_xml_text(struct out *o, const char *text);
/* Fit for a table's cell. */
void out_markdown_text(struct out *o, const char *text);
/* For people to read: control characters show as \x1b and the like. */
void out_plain_text(struct out *o, const char *text);
/* The same as a string, which the caller frees. Newlines may be kept. */
char *plain_text(const char *text, bool keep_newlines);
bool text_is_utf8(const char *text);
/* How many terminal columns such a string takes. */
size_t text_width(const char *text);
/* How many of its first bytes fit in `columns`. It never cuts a character. */
size_t text_fitting(const char *text, size_t columns);
/* A copy that fits in `columns`, with "..." in place of its middle if need be. The caller frees it.
 */
char *text_shortened(const char *text, size_t columns);
