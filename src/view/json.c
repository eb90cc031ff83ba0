/* Written directly: cJSON holds numbers as doubles, and would print time stamps with exponents. */
#include "base/text.h"
#include "view/formats.h"

#include <math.h>

void json_write_key(struct page *page, const char *key)
{
	buf_add_text(&page->out, page->out.length ? "," : "{");
	buf_add_text(&page->out, "\n  ");
	text_add_json(&page->out, key);
	buf_add_text(&page->out, ": ");
}

void json_write_value(struct buf *out, struct value value)
{
	if (value.type == VALUE_TEXT)
		text_add_json(out, value.text);
	else if (value.type == VALUE_INTEGER)
		buf_add_number(out, value.integer);
	else if (value.type == VALUE_BOOLEAN)
		buf_add_text(out, value.integer ? "true" : "false");
	else if (value.type == VALUE_REAL && isfinite(value.real))
		buf_format(out, "%.15g", value.real);
	else
		buf_add_text(out, "null");
}

void json_write_row(struct buf *out, const struct table *table, size_t row)
{
	const char *separator = "";
	buf_add_char(out, '{');
	for (size_t column = 0; column < table->columns.count; column++) {
		if (!table->columns.items[column].key)
			continue;
		buf_add_text(out, separator);
		text_add_json(out, table->columns.items[column].key);
		buf_add_text(out, ": ");
		json_write_value(out, *table_cell(table, row, column));
		separator = ", ";
	}
	buf_add_char(out, '}');
}

void json_write_table(struct buf *out, const struct table *table)
{
	buf_add_char(out, '[');
	for (size_t row = 0; row < table_rows(table); row++) {
		buf_add_text(out, row ? ",\n    " : "\n    ");
		json_write_row(out, table, row);
	}
	buf_add_text(out, table_rows(table) ? "\n  ]" : "]");
}
