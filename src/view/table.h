/* Rows that every format can show. */
#pragma once

#include "base/arena.h"
#include "base/format.h"
#include "base/value.h"

enum column_type {
	COLUMN_PLAIN, /* as it is */
	COLUMN_PROSE, /* wraps, if it is the last */
	COLUMN_NAME,  /* a C++ name: cut from the inside */
	COLUMN_PATH,  /* cut at the front */
	COLUMN_COUNT,
	COLUMN_TIME,
	COLUMN_MEMORY,
	COLUMN_SHARE,
	COLUMN_BAR, /* from 0 to 1; only in text */
	COLUMN_DATE,
};

struct column {
	const char *key;     /* in JSON and CSV; NULL leaves it out of those */
	const char *heading; /* in text and Markdown; likewise */
	enum column_type type;
};

struct cell {
	struct value value;
	const char *shown; /* for people, in place of the value; or NULL */
};

/* Zeroed, it is empty. Strings are borrowed. */
struct table {
	VEC(struct column) columns;
	VEC(struct cell) cells; /* row by row */
	size_t filled;          /* cells of the current row */
	bool hides_headings;    /* in text */
};

/* Adds the next cell of the current row. The first row also declares the columns. */
void table_put(struct table *table, struct column column, struct value value);
/* Sets how the cell that was just put reads. */
void table_show_as(struct table *table, const char *shown);
void table_end_row(struct table *table);
/* Drops the rows and keeps the columns, so that an empty result still has its headings. */
void table_clear(struct table *table);

size_t table_rows(const struct table *table);
const struct cell *table_cell(const struct table *table, size_t row, size_t column);
void table_release(struct table *table);

/* The cell as people read it. Not for bars. */
const char *cell_format(struct arena *arena, const struct cell *cell, enum column_type type);
bool table_column_is_numeric(const struct table *table, size_t column);
