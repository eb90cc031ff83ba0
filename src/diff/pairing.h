/* Which units of two sides are the same one, which came or went, and which were just not rebuilt.
 */
#pragma once

#include "diff/diff.h"

/* Fills `pairs` and `lone`, and counts the rest. */
void diff_pair_units(struct diff *diff);
