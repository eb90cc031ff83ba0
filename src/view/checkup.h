#pragma once

#include "query/checkup.h"
#include "view/page.h"

void checkup_view_add(struct page *page, const struct checkup *checkup);
