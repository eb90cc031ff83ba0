/* Written directly: cJSON holds numbers as doubles, and would print time stamps with exponents. */
#include "base/text.h"
#include "profile/cxx_name.h"
#include "view/formats.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
	LONGEST_PACKED_TEXT = 600
};

void json_write_key(struct page *page, const char *key)
{
	buf_add_text(&page->out, page->out.length ? "," : "{");
	buf_add_text(&page->out, page->strings ? "" : "\n  ");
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

void json_write_numbers(struct buf *out, const int64_t *numbers, size_t count)
{
	buf_add_char(out, '[');
	for (size_t i = 0; i < count; i++)
		buf_format(out, "%s%" PRId64, i ? "," : "", numbers[i]);
	buf_add_char(out, ']');
}

uint32_t json_pack_text(struct interner *strings, const char *text)
{
	struct buf shorter = {0};
	if (!text || strlen(text) <= LONGEST_PACKED_TEXT || !strchr(text, '<'))
		return intern_text(strings, text);
	cxx_name_shorten(&shorter, text, LONGEST_PACKED_TEXT);
	uint32_t id = intern_text(strings, buf_text(&shorter));
	buf_release(&shorter);
	return id;
}

static const char *packed_key(const struct column *column)
{
	return column->key                                      ? column->key
	       : column->type == COLUMN_BAR || !column->heading ? NULL
	                                                        : "label";
}

void json_write_packed(struct page *page, const struct table *table)
{
	struct buf keys = {0};
	for (size_t column = 0; column < table->columns.count; column++) {
		bool is_text = false;
		for (size_t row = 0; row < table_rows(table) && !is_text; row++)
			is_text = table_cell(table, row, column)->type == VALUE_TEXT;
		if (packed_key(&table->columns.items[column]))
			buf_format(&keys, "%s%s%s", keys.length ? " " : "", is_text ? "$" : "",
			           packed_key(&table->columns.items[column]));
	}
	buf_format(&page->out, "[%" PRIu32, intern_text(page->strings, buf_text(&keys)));
	for (size_t row = 0; row < table_rows(table); row++) {
		const char *separator = ",[";
		for (size_t column = 0; column < table->columns.count; column++) {
			struct value value = *table_cell(table, row, column);
			if (!packed_key(&table->columns.items[column]))
				continue;
			buf_add_text(&page->out, separator);
			separator = ",";
			if (value.type == VALUE_TEXT)
				value = value_integer(json_pack_text(page->strings, value.text));
			if (value.type == VALUE_REAL && isfinite(value.real))
				buf_format(&page->out, "%.4g", value.real);
			else
				json_write_value(&page->out, value);
		}
		buf_add_char(&page->out, ']');
	}
	buf_add_char(&page->out, ']');
	buf_release(&keys);
}
