#include "view/table.h"

#include "base/text.h"

#include <inttypes.h>

void table_put(struct table *table, struct column column, struct value value)
{
	if (table->filled++ == table->columns.count)
		VEC_ADD(&table->columns, column);
	VEC_ADD(&table->cells, (struct cell){.value = value});
}

void table_show_as(struct table *table, const char *shown)
{
	table->cells.items[table->cells.count - 1].shown = shown;
}

void table_end_row(struct table *table)
{
	table->filled = 0;
}

void table_clear(struct table *table)
{
	table->cells.count = table->filled = 0;
}

size_t table_rows(const struct table *table)
{
	return table->columns.count ? table->cells.count / table->columns.count : 0;
}

const struct cell *table_cell(const struct table *table, size_t row, size_t column)
{
	return &table->cells.items[row * table->columns.count + column];
}

void table_release(struct table *table)
{
	VEC_RELEASE(&table->columns);
	VEC_RELEASE(&table->cells);
	*table = (struct table){0};
}

const char *cell_format(struct arena *arena, const struct cell *cell, enum column_type type)
{
	const struct value *value = &cell->value;
	if (cell->shown)
		return cell->shown;
	if (value->type == VALUE_NULL)
		return type >= COLUMN_COUNT ? "-" : "";
	if (value->type == VALUE_TEXT)
		return value->text;
	if (value->type == VALUE_BOOLEAN)
		return value->integer ? "yes" : "no";
	if (value->type == VALUE_REAL)
		return type == COLUMN_SHARE ? format_share(arena, value->real)
		                            : arena_format(arena, "%.15g", value->real);
	if (type == COLUMN_TIME)
		return format_time(arena, value->integer);
	if (type == COLUMN_MEMORY)
		return format_memory(arena, value->integer);
	return type == COLUMN_DATE ? format_date(arena, value->integer)
	                           : arena_format(arena, "%" PRId64, value->integer);
}

bool table_column_is_numeric(const struct table *table, size_t column)
{
	enum column_type type = table->columns.items[column].type;
	if (type != COLUMN_PLAIN)
		return type >= COLUMN_COUNT && type <= COLUMN_SHARE;
	for (size_t row = 0; row < table_rows(table); row++) {
		enum value_type held = table_cell(table, row, column)->value.type;
		if (held != VALUE_NULL)
			return held == VALUE_INTEGER || held == VALUE_REAL;
	}
	return false;
}
