/* Which files a patch must leave alone: an edit to them would be lost, unwelcome or unproven. */
#pragma once

#include "advice/compile_groups.h"
#include "prove/include_map.h"

/* Returns why that is every header, if it is. `uncompiled` gets the sources that git knows, and the
 * build did not read. */
const char *frozen_files_mark(struct include_map *map, const struct compile_groups *compiles,
                              const struct chosen_build *chosen, const char *root,
                              text_list *uncompiled);
