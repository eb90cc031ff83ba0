/* Each format's way of writing a table into `page->out`. */
#pragma once

#include "output/page.h"

void text_table_write(struct page *page, const struct table *table);

/* `text`, cut as its type demands if it is wider than `width`. */
const char *text_table_cut(struct page *page, const char *text, enum column_type type,
                           size_t width);

void markdown_write_line(struct page *page, enum style style, const char *text);
void markdown_write_table(struct page *page, const struct table *table);

void csv_write_table(struct page *page, const struct table *table);

/* Starts a member of the top-level object. */
void json_write_key(struct page *page, const char *key);
void json_write_value(struct buf *out, struct value value);
void json_write_row(struct buf *out, const struct table *table, size_t row);
void json_write_table(struct buf *out, const struct table *table);
