/* A timeline drawn in characters: its main steps, and below them the load on the same time axis. */
#pragma once

#include "schedule/timeline.h"
#include "view/page.h"

/* Draws the longest `limit` steps, those of the critical path first. 0 is all. */
void gantt_draw(struct page *page, const struct timeline *timeline, size_t limit);
