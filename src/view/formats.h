/* Each format's way of writing a table into `page->out`. */
#pragma once

#include "view/page.h"

void text_table_write(struct page *page, const struct table *table);

void markdown_write_line(struct page *page, enum style style, const char *text);
void markdown_write_table(struct page *page, const struct table *table);

void csv_write_table(struct page *page, const struct table *table);

/* These two write all of the page's findings. */
void diagnostics_write(struct page *page);
void sarif_write(struct page *page);

/* Starts a member of the top-level object. */
void json_write_key(struct page *page, const char *key);
void json_write_value(struct buf *out, struct value value);
void json_write_row(struct buf *out, const struct table *table, size_t row);
void json_write_table(struct buf *out, const struct table *table);
