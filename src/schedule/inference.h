/*
 * Guesses the dependencies that left no trace in files.
 *
 * A build tool fills a free job slot at once if it can. So if a slot stood empty until some step
 * ended, whatever started later was not ready before then: that step is a gate for it. A stretch
 * with nothing running is a gate too, and becomes a node of its own.
 */
#pragma once

#include "schedule/graph.h"

/* `jobs` is the build's -j: 0 for no limit, or UNKNOWN. Also sets `unobserved_us` and
 * `dispatch_us`. */
void inference_add_edges(struct graph *graph, const struct occupancy *occupancy, int64_t jobs);
