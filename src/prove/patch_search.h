/*
 * Finds the part of a plan that the compiler bears out. A patch is proven only when every unit that
 * reads an edited file is, so small patches come first: then stopping early still leaves one.
 */
#pragma once

#include "base/progress.h"
#include "prove/proven_patch.h"

struct patch_outcome {
	struct proven_patch patch;
	patch_row_list refused;
	bool was_stopped;
	int64_t spent_us; /* CPU time, in compilers */
};

/* It stops at Ctrl-C, or at `deadline_us` of the steady clock unless that is 0. */
bool patch_search(struct patch_plan *plan, int64_t deadline_us, struct progress *progress,
                  struct patch_outcome *outcome, struct err *err);
void patch_outcome_release(struct patch_outcome *outcome);
