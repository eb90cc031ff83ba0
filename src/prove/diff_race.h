/* `diff --verify`: compiles what changed again, with both sides sharing one core. */
#pragma once

#include "diff/diff.h"

/* For `diff->race`. Each side's sources must still be as they were built. */
bool diff_race(struct diff *diff, struct err *err);
