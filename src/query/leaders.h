/* The first rows of a kind under every order, kept so that the usual `top` reads nothing else. */
#pragma once

#include "query/ranking.h"

enum {
	LEADERS = 500
};

/* Gathers the rows that may be among the first `limit` by `sort`, ties included. Set those two, and
 * zero the rest. */
struct contest {
	size_t limit; /* 0: all */
	enum sort_key sort;
	rank_row_list rows;
	size_t trim_at;
	struct total last; /* to equal or beat, once `trim_at` is set */
};

void contest_enter(struct contest *contest, const struct rank_row *row);
/* Drops those that were beaten after they entered. */
void contest_finish(struct contest *contest);
int ranking_compare_figures(const struct total *a, const struct total *b, enum sort_key sort);

/* Fills `rows`, in no order, and `entries`. Only rows of paths come with their names. */
bool leaders_recall(struct ranking *ranking, struct store *store, struct arena *arena,
                    int64_t build_id, enum kind kind, enum sort_key sort);
/* `contests` are finished, and there is one for each order but by wall share. */
void leaders_keep(const struct contest *contests, size_t entries, struct store *store,
                  int64_t build_id, enum kind kind);
