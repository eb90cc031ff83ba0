/* A whole build as one HTML page. Its sources are in report/; data.js there describes the data. */
#pragma once

#include "advice/advice.h"
#include "diff/diff.h"

#include <stdio.h>

struct report {
	struct store *store;
	struct arena *arena;
	const build_list *builds;
	const struct build *build;
	const struct build_sums *sums;
	const struct diff *diff; /* may be NULL */
	void (*on_progress)(void *watcher, double fraction);
	void *watcher;

	/* The rest starts zeroed. */
	struct buf data; /* members of a JSON object, each followed by a comma */
	struct interner strings;
	text_list left_out; /* sentences */
};

/* Fills `page` with the HTML. */
bool report_make(struct report *report, struct buf *page, struct err *err);
void report_release(struct report *report);
