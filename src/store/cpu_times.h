/* Costs are recorded in wall time, which says little of a step that waited for a core. */
#pragma once

#include "store/store.h"

/*
 * From now on, each unit's costs, spans and causes are scaled down to its step's CPU time, and so
 * are a build's sums of work. The times of steps, and a source's history, stay as they are.
 */
void store_give_cpu_times(struct store *store);
bool store_gives_cpu_times(const struct store *store);
