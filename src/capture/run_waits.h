/*
 * Finds the prerequisites that left no trace in files. A build tool fills a free job slot at once
 * if it can. So if one stood free while the tool was idle, its later jobs were not ready, and
 * waited for one of its own running jobs. Under `btprof run` every job is seen, so a free slot is
 * certain.
 */
#pragma once

#include "capture/run_roles.h"

struct wait {
	size_t awaited;  /* the job that this one waited for, or 0 */
	bool is_barrier; /* the tool's earlier jobs had all ended, so later ones may have waited too
	                  */
};

/* One for each process; the caller frees them. `jobs` is 0 for no limit, or UNKNOWN. */
struct wait *run_waits_find(const struct process_tree *tree, const struct role *roles, int64_t jobs,
                            int64_t cores);
