/* Advice, for `btprof advise` and for the report. */
#pragma once

#include "advice/advice.h"
#include "view/page.h"

struct advice_view {
	struct page *page;
	const struct adviser *adviser;
	const advice_refs *rows;
	const char *folder; /* where `--write` put its files, or NULL */
	bool is_verified;
};

void advice_view_add(const struct advice_view *view);
