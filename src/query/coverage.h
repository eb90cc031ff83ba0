/* How much of a build's time some rows cover, with nothing counted twice. */
#pragma once

#include "query/ranking.h"

/* Sets `covered_us` and `covers_more`. `unit_ids` are the units that were ranked; NULL for all. */
void coverage_measure(struct ranking *ranking, struct store *store, int64_t build_id,
                      const id_list *unit_ids, const struct rank_query *query);
/* GCC's `phase` and `|` rows, and Clang's overall timer, repeat time that other rows have. */
bool coverage_repeats_others(enum kind kind, const char *name);
