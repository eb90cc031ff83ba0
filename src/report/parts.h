/* What the parts of the report share. */
#pragma once

#include "report/report.h"
#include "view/page.h"

struct page report_start_page(struct report *report);
/* Adds the page's JSON and a comma to the data, and releases it. */
void report_end_page(struct report *report, struct page *page);
/* About how large the file is so far. */
size_t report_bytes(const struct report *report);

bool report_add_rankings(struct report *report, struct err *err);
/* `timeline` may be NULL. */
bool report_add_steps(struct report *report, const struct timeline *timeline, struct err *err);
