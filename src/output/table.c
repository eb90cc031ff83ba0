#include "output/table.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>
#include <time.h>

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
	free(table->columns.items);
	free(table->cells.items);
	*table = (struct table){0};
}

/* Three significant digits, and whole numbers from 100 up. */
static const char *format_scaled(struct arena *arena, double value, const char *unit)
{
	return arena_format(arena, "%.*f%s",
	                    value < 9.995   ? 2
	                    : value < 99.95 ? 1
	                                    : 0,
	                    value, unit);
}

const char *format_time(struct arena *arena, int64_t time_us)
{
	double ms = (double)time_us / (double)MILLISECOND_US;
	int64_t seconds = (time_us + SECOND_US / 2) / SECOND_US;
	if (ms < 999.5)
		return arena_format(arena, "%.*fms", time_us && ms < 9.95 ? 1 : 0, ms);
	if (seconds < 600)
		return format_scaled(arena, ms / 1000, "s");
	if (seconds < 3600)
		return arena_format(arena, "%" PRId64 "m%02" PRId64 "s", seconds / 60,
		                    seconds % 60);
	return arena_format(arena, "%" PRId64 "h%02" PRId64 "m", seconds / 3600, seconds / 60 % 60);
}

const char *format_memory(struct arena *arena, int64_t kb)
{
	if (kb < 1000)
		return arena_format(arena, "%" PRId64 "kB", kb);
	double mb = (double)kb / 1024;
	return mb < 1000 ? format_scaled(arena, mb, "MB") : format_scaled(arena, mb / 1024, "GB");
}

const char *format_share(struct arena *arena, double share)
{
	return arena_format(arena, "%.*f%%", share < 0.9995 ? 1 : 0, share * 100);
}

const char *format_date(struct arena *arena, int64_t time_us)
{
	char text[64] = "?";
	time_t seconds = time_us / SECOND_US;
	struct tm parts;
	if (localtime_r(&seconds, &parts))
		strftime(text, sizeof(text), "%Y-%m-%d %H:%M", &parts);
	return arena_text(arena, text);
}

const char *format_count(struct arena *arena, int64_t count, const char *noun)
{
	return arena_format(arena, "%" PRId64 " %s%s", count, noun, text_plural(count));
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
