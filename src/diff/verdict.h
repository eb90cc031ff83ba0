/* The statistics of a comparison. docs/comparing.md gives the reasons for the thresholds. */
#pragma once

#include "diff/causes.h"

/* Sets `drift` and `drift_source`. */
void diff_find_drift(struct diff *diff, const struct diff_findings *findings);
/* Sets the totals, the change, any interval, and the verdict. */
void diff_judge(struct diff *diff);
