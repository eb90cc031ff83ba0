#pragma once

#include "query/details.h"
#include "schedule/touch.h"
#include "view/drill.h"

/* `view` is of the details' own entry and drill. `touch` has no units unless the entry is a header.
 */
void details_view_add(const struct drill_view *view, const struct chosen_build *chosen,
                      const struct details *details, struct touch_cost touch,
                      bool lists_occurrences);
