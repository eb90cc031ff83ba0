/* Readies the plan's extern templates, and tries each alone before it may join the other edits. */
#pragma once

#include "prove/patch_plan.h"

/* Moves its definition to a source that is linked wherever it is used, or refuses it. */
void extern_trial_choose_keeper(const struct patch_plan *plan, struct extern_edit *edit);

struct extern_result {
	char why[LONGEST_COMPLAINT + 1]; /* empty if it compiles and pays */
	bool is_done, has_hidden;
};

/* For a forked helper. The keeper's symbols are written to `path`, each followed by a NUL. */
void extern_trial_run(struct patch_plan *plan, struct extern_edit *edit, size_t slot,
                      const char *path, struct extern_result *result);
/* In the first process. */
void extern_trial_take(struct patch_plan *plan, struct extern_edit *edit, const char *path,
                       const struct extern_result *result);
