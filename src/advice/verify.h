/* Measures advice, by compiling a sample of its TUs with and without the change. */
#pragma once

#include "advice/advice.h"

/*
 * Fills the measurement of each of `rows`, and ranks them again by that. Refuses, before it runs
 * anything, a build that is not this user's own or whose sources have changed. It tries about
 * `sample` TUs for each row; 0 is all.
 */
bool verify_advice(struct adviser *adviser, advice_refs *rows, size_t sample,
                   struct progress *progress, struct err *err);
