/* Shows progress on stderr: as a bar, if that is a terminal. */
#pragma once

#include "base/progress.h"
#include "view/terminal.h"

struct progress_bar {
	struct progress progress; /* to hand to whatever does the work */
	bool logs;                /* for work of minutes: with no terminal, a line for each tenth */
	struct terminal terminal;
	int64_t drawn_us;
	int logged_tenths;
};

void progress_bar_init(struct progress_bar *bar);
