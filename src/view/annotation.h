#pragma once

#include "query/annotation.h"
#include "view/page.h"

/* People see the lines with `least_share` of the file's cost, and a few around each; with 0, all.
 */
void annotation_view_add(struct page *page, const struct chosen_build *chosen,
                         const struct annotation *annotation, double least_share);
