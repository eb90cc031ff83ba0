/* The columns of the rows that several commands show. */
#pragma once

#include "query/ranking.h"
#include "store/user_sql.h"
#include "view/page.h"

struct rank_view {
	enum kind kind;
	enum sort_key sort;
	bool is_brief;     /* people see only a title, the time, the share and the name */
	const char *title; /* of a brief view */
};

/* Adds the ranking's rows to `table`. With none, it still declares the columns. */
void rows_add_ranking(struct table *table, struct arena *arena, const struct ranking *ranking,
                      const struct rank_view *view);
void rows_add_build(struct table *table, struct arena *arena, const struct build *build,
                    const struct build_sums *sums);
/* Scales the bars of a table of builds to its longest. */
void rows_draw_trend(struct table *table);
/* Names the build that a page is about. */
void rows_introduce_build(struct page *page, const struct build *build,
                          const struct build_sums *sums);
/* What to call several of a kind: "TUs", "directories". */
const char *rows_kind_plural(struct arena *arena, enum kind kind);
/* Empties `result`. */
void rows_take_result(struct table *table, struct sql_result *result);
