/* RFC 4180, with plain newlines. */
#include "base/text.h"
#include "view/formats.h"

#include <string.h>

static void add_text(struct buf *out, const char *text)
{
	/* A spreadsheet would run such a cell as a formula. */
	bool looks_like_formula = *text && strchr("=+-@\t\r", *text);
	bool needs_quotes = looks_like_formula || text[strcspn(text, ",\"\r\n")];
	buf_add_text(out, needs_quotes ? "\"" : "");
	buf_add_text(out, looks_like_formula ? "'" : "");
	for (; *text; text++) {
		if (*text == '"')
			buf_add_char(out, '"');
		buf_add_char(out, *text);
	}
	buf_add_text(out, needs_quotes ? "\"" : "");
}

/* With no `cells`, the line is the header. */
static void add_line(struct buf *out, struct arena *arena, const struct table *table,
                     const struct value *cells)
{
	const char *separator = "";
	for (size_t column = 0; column < table->columns.count; column++) {
		if (!table->columns.items[column].key)
			continue;
		struct value value =
		        cells ? cells[column] : value_text(table->columns.items[column].key);
		buf_add_text(out, separator);
		if (value.type == VALUE_TEXT)
			add_text(out, utf8_repaired(arena, value.text));
		else if (value.type != VALUE_NULL)
			json_write_value(out, value);
		separator = ",";
	}
	buf_add_char(out, '\n');
}

void csv_write_table(struct page *page, const struct table *table)
{
	struct buf header = {0};
	add_line(&header, &page->arena, table, NULL);
	if (!page->csv_header) {
		page->csv_header = arena_text(&page->arena, header.data);
		buf_add_text(&page->out, header.data);
	}
	for (size_t row = 0; text_equal(header.data, page->csv_header) && row < table_rows(table);
	     row++)
		add_line(&page->out, &page->arena, table, table_cell(table, row, 0));
	buf_release(&header);
}
