/* The report for people: a table or Markdown, with the notes under it. */
#pragma once

#include "analyze/compare/print.h"

void print_tables(const struct printing *p);
