/*
 * The project as it stands: the newest compile of each output, from whichever build, less those
 * whose source is gone. Most builds are incremental, and so hold only a part of it.
 */
#pragma once

#include "store/current.h"

/*
 * As of `newest`, which is itself the answer if it compiled all of that. With `in_its_folder`,
 * other build folders of the project are left out.
 */
const struct build *current_build(struct store *store, struct arena *arena,
                                  const struct build *newest, bool in_its_folder);

/* How many TUs the build left as they were. Those of an unrelated build folder do not count. */
int64_t current_count_left_out(struct store *store, const struct build *build);

/* Did `later` go on from where the failed build `earlier` stopped? */
bool current_resumes(struct store *store, const struct build *later, const struct build *earlier);
