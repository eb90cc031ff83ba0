/* The units in which entries cost most. */
#pragma once

#include "query/drill.h"

/* Sets each drill's `unit_count`, and the costliest `most` as its `units`. A TU or link gets all.
 */
void payers_find(const drill_refs *drills, const struct chosen_build *chosen, size_t most);
