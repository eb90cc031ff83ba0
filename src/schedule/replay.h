/* Predicts a build's wall time under another -j, by running its graph through a scheduler. */
#pragma once

#include "schedule/graph.h"

enum replay_order {
	REPLAY_AS_RECORDED, /* of the steps that are ready, the one that started first */
	REPLAY_LONG_FIRST,  /* the one with the longest chain still to come */
};

struct replay {
	const struct graph *graph;
	int64_t *durations_us; /* by node: as it would be with a core to itself */
	int64_t cpu_us;
};

void replay_init(struct replay *replay, const struct graph *graph,
                 const struct occupancy *occupancy, int64_t cores);
/* With a core for each of `jobs`; 0 is no limit. */
int64_t replay_wall(const struct replay *replay, int64_t jobs, enum replay_order order);
void replay_release(struct replay *replay);

/* Were there more steps than cores while this one ran, with the cores all busy? */
bool replay_was_crowded(struct concurrency concurrency, int64_t cores);
