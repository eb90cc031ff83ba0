/* Predicts a build's wall time under another -j, by running its graph through a scheduler. */
#pragma once

#include "schedule/crowding.h"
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

void replay_init(struct replay *replay, const struct graph *graph, const struct crowding *crowding);
/* With a core for each of `jobs`; 0 is no limit. */
int64_t replay_wall(const struct replay *replay, int64_t jobs, enum replay_order order);
/* In the recorded order, with the jobs that compute sharing `cores`. */
int64_t replay_wall_on(const struct replay *replay, int64_t jobs, int64_t cores);
void replay_release(struct replay *replay);
