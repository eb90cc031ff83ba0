/* Measures advice, by compiling a sample of its TUs with and without the change. */
#pragma once

#include "advice/advice.h"

/*
 * Fills the measurement of each of `rows`, and ranks them again by that. Refuses, before it runs
 * anything, a build that is not this user's own or whose sources have changed. It tries about
 * `sample` TUs for each row; 0 is all. If files are to be written, it tries all the TUs of those,
 * and takes the ones that break out of the advice.
 */
bool verify_advice(struct adviser *adviser, advice_refs *rows, size_t sample, bool will_write,
                   struct progress *progress, struct err *err);
