/* A progress bar on stderr, if that is a terminal. */
#pragma once

#include "view/terminal.h"

struct progress {
	struct terminal terminal;
	const char *activity;
	int64_t drawn_us;
	int logged_tenths;
};

struct progress progress_start(const char *activity);
void progress_show(struct progress *progress, double fraction, const char *detail);
/* For work that takes minutes: where there is no terminal, it prints a line for each tenth. */
void progress_show_or_log(struct progress *progress, double fraction, const char *detail);
/* Call before printing anything else, and at the end. */
void progress_clear(struct progress *progress);
