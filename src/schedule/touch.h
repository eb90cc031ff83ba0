/* What editing a header costs. */
#pragma once

#include "store/builds.h"

struct touch_cost {
	int64_t units;
	int64_t cpu_us;  /* of those units; UNKNOWN in an import */
	int64_t wall_us; /* predicted for them and all that depends on them, at `jobs`; or UNKNOWN
	                  */
	int64_t jobs;
	const char *makeup; /* if it is of several builds; else NULL */
};

struct touch_cost touch_cost_of(struct store *store, struct arena *arena, const struct build *build,
                                int64_t header_name_id);
