/* Who includes a header, for drill.c. */
#pragma once

#include "query/drill.h"

/* Spans show only the #include that came first, and only if the header took some time. This adds
 * the rest. */
void includers_add_all(const drill_refs *drills, const struct chosen_build *chosen,
                       size_t most_units);
/* A chain keeps whole paths until all are known, and can be shortened. */
void includers_extend_chain(struct buf *chain, const char *path, int64_t line);
void includers_name_chains(call_tree *chains, struct arena *arena);
