/*
 * What people get, as compact JSON for the report's scripts. Each text is its id in
 * `page->strings`. A page is blocks, each followed by a comma:
 *
 *   [style, text]                                    a line, with its enum style
 *   ["figure", text]                                 lines that keep their layout
 *   []                                               a gap
 *   ["table", key, columns, whole_rows, row, ...]
 *
 * `columns` is the text of a JSON array, with a [key, heading, type, is text] for each. A row has
 * a value for each column, or [value, text] where people see that text in its place.
 */
#pragma once

#include "view/page.h"

void packed_write_line(struct page *page, enum style style, const char *text);
void packed_write_figure(struct page *page, const char *lines);
void packed_write_gap(struct page *page);
void packed_write_table(struct page *page, const char *key, const struct table *table);

/* The id of a name, made safe to print. A very long one loses its innermost arguments. */
uint32_t packed_name(struct interner *strings, const char *name);
