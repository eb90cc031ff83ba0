/* Which files change often: going by git's log, by recorded rebuilds, and by the build's own
 * outputs. */
#pragma once

#include "store/builds.h"

/* Adds their absolute paths. `builds` are all that the database holds. */
void churn_find(struct interner *paths, struct store *store, const build_list *builds,
                const struct build *build);
