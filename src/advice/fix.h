/* Turns the advice that a compiler can check into a proven patch. prove/patch_search.h does the
 * proving. */
#pragma once

#include "advice/advice.h"
#include "prove/patch_search.h"

struct fix {
	struct adviser adviser;
	struct patch_plan plan;
	struct patch_outcome outcome;
	struct buf patch; /* for `git apply` in `plan.root` */
	text_list notes;
};

/* `budget_us` is of wall time; 0 is no limit. Release it even after a failure. */
bool fix_make(struct fix *fix, const struct chosen_build *chosen, int64_t budget_us,
              struct progress *progress, struct err *err);
void fix_release(struct fix *fix);
