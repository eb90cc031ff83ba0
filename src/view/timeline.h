#pragma once

#include "schedule/timeline.h"
#include "view/page.h"

/* People get about `limit` steps; 0 is all. `asked` is for the -j that the user named, or NULL. */
void timeline_view_add(struct page *page, const struct chosen_build *chosen,
                       const struct timeline *timeline, size_t limit,
                       const struct prediction *asked);
