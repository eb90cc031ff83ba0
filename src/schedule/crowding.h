/* How much of a step's time went on waiting for a core, whether its own build or others had them.
 */
#pragma once

#include "query/occupancy.h"

struct crowding {
	const struct occupancy *occupancy;
	int64_t cores;
	double longest_turn_us; /* that a step is taken to have waited, each time that it lost its
	                           core */
	double most_per_cpu;   /* that one which may also sleep is taken to have waited, for its CPU
	                          time */
	double waking_per_cpu; /* that it may also have waited as its processes started or woke */
	double stretch; /* the steps' wall time, over what they would take with a core each */
};

struct crowding crowding_of(const struct occupancy *occupancy, int64_t cores);
int64_t crowding_queued_us(const struct crowding *crowding, const struct stored_step *step);
