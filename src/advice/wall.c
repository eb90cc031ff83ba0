#include "advice/wall.h"

#include "base/heap.h"

#define LEAST_WALL_SHARE 0.03

enum {
	STEPS_TRIED = 3
};

struct advice wall_advice(const char *name, int64_t saved_us)
{
	return (struct advice){.name = name, .wall_us = saved_us, .saves_only_wall = true};
}

void wall_add_if_sizeable(struct adviser *adviser, struct advice *advice)
{
	if ((double)advice->wall_us >=
	    LEAST_WALL_SHARE * (double)adviser->timeline.occupancy.wall_us)
		adviser_add(adviser, advice);
	else
		advice_release(advice);
}

int64_t wall_saving_if_shorter(struct adviser *adviser, size_t node, int64_t new_us,
                               int64_t added_us)
{
	struct replay *replay = &adviser->timeline.replay;
	int64_t slots = adviser->compiles.slots;
	int64_t old_us = replay->durations_us[node];
	int64_t before_us = replay_wall(replay, slots, REPLAY_AS_RECORDED);
	int64_t busy_us = added_us;
	replay->durations_us[node] = new_us;
	for (size_t i = 0; i < adviser->timeline.occupancy.steps.count; i++)
		busy_us += replay->durations_us[i];
	int64_t after_us = max_i64(replay_wall(replay, slots, REPLAY_AS_RECORDED), busy_us / slots);
	replay->durations_us[node] = old_us;
	return before_us - after_us;
}

void wall_long_steps(const struct adviser *adviser, id_list *nodes)
{
	const struct timeline *timeline = &adviser->timeline;
	struct id_map is_alone = {0};
	struct heap longest = {0};
	for (size_t i = 0; i < timeline->serial.count && i < STEPS_TRIED; i++)
		*id_map_at(&is_alone, timeline->serial.items[i].step->id) = 1;
	for (size_t i = 0; i < timeline->occupancy.steps.count; i++) {
		const struct node *node = &timeline->graph.nodes.items[i];
		if (node->is_critical || id_map_get(&is_alone, node->step->id))
			heap_push(&longest, -node->wall_us, i);
	}
	for (int tried = 0; tried < 2 * STEPS_TRIED && longest.count; tried++)
		VEC_ADD(nodes, (int64_t)heap_pop(&longest).value);
	VEC_RELEASE(&longest);
	id_map_release(&is_alone);
}
