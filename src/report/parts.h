/* What the parts of the report share. */
#pragma once

#include "schedule/timeline.h"
#include "view/page.h"

struct report {
	const struct chosen_build *chosen;
	struct arena *arena;
	struct progress *progress;
	struct buf data; /* members of a JSON object, each followed by a comma */
	struct interner strings;
	text_list left_out; /* sentences */
};

static inline struct page report_start_page(struct report *report)
{
	return (struct page){.format = FORMAT_JSON, .strings = &report->strings};
}

/* Adds the page's JSON and a comma to the data, and releases it. */
static inline void report_end_page(struct report *report, struct page *page)
{
	page_finish(page);
	buf_format(&report->data, "%s,\n", page->out.data);
	page_release(page);
}

bool report_add_rankings(struct report *report, struct err *err);
/* `timeline` may be NULL. */
bool report_add_steps(struct report *report, const struct timeline *timeline, struct err *err);
