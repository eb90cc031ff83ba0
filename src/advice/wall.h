/* For the kinds of advice that save wall time and no work. The build must have a timeline. */
#pragma once

#include "advice/advisers.h"

struct advice wall_advice(const char *name, int64_t saved_us);
/* As adviser_add(), unless chance could move the wall time as much. */
void wall_add_if_sizeable(struct adviser *adviser, struct advice *advice);
/* The wall time saved if a step took `new_us`, while `added_us` of work had to find other slots. */
int64_t wall_saving_if_shorter(struct adviser *adviser, size_t node, int64_t new_us,
                               int64_t added_us);
/* Adds the nodes of the longest steps that are on the critical path, or ran alone. */
void wall_long_steps(const struct adviser *adviser, id_list *nodes);
