/* Measures advice, by compiling a sample of its TUs with and without the change. */
#pragma once

#include "advice/advice.h"

struct verify_request {
	size_t sample; /* about this many TUs for each piece of advice; 0 is all */
	void (*on_progress)(void *watcher, double fraction, const char *source);
	void *watcher;
};

/*
 * Fills the measurement of each of `rows`. Refuses, before it runs anything, a build that is not
 * this user's own or whose sources have changed.
 */
bool verify_advice(struct adviser *adviser, const advice_refs *rows,
                   const struct verify_request *request, struct err *err);
