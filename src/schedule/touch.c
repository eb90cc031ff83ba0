#include "schedule/touch.h"

#include "schedule/timeline.h"
#include "store/entries.h"

/* Replays the build with every step that would not run again taking no time. */
static int64_t predict_rebuild(struct timeline *timeline, const struct id_map *step_ids)
{
	const struct graph *graph = &timeline->graph;
	bool *runs = mem_alloc(graph->nodes.count, sizeof(*runs));
	VEC_EACH(index, &graph->order) {
		const struct node *node = &graph->nodes.items[*index];
		runs[*index] = node->step && id_map_get(step_ids, node->step->id);
		VEC_EACH(edge, &node->before)
			runs[*index] |= edge->cause == EDGE_FILE && runs[edge->node];
		if (!runs[*index])
			timeline->replay.durations_us[*index] = 0;
	}
	free(runs);
	return replay_wall(&timeline->replay, timeline->usual_jobs, REPLAY_AS_RECORDED);
}

struct touch_cost touch_cost_of(struct store *store, struct arena *arena, const struct build *build,
                                int64_t header_name_id)
{
	unit_facts_list units = {0};
	struct id_map step_ids = {0};
	struct timeline timeline;
	struct err ignored;
	store_units_including(store, arena, build->id, header_name_id, &units);
	struct touch_cost cost = {
	        .units = (int64_t)units.count, .wall_us = UNKNOWN, .makeup = build->makeup};
	VEC_EACH(unit, &units) {
		cost.cpu_us =
		        cost.cpu_us < 0 || unit->cpu_us < 0 ? UNKNOWN : cost.cpu_us + unit->cpu_us;
		*id_map_at(&step_ids, unit->step_id) = 1;
	}
	if (timeline_make(&timeline, store, arena, build, &ignored)) {
		cost.jobs = timeline.usual_jobs;
		cost.wall_us = predict_rebuild(&timeline, &step_ids);
		/* Some may be newer than the timeline. */
		VEC_EACH(unit, &units)
			cost.wall_us = max_i64(cost.wall_us, unit->cpu_us);
		if (build->cores > 0)
			cost.wall_us = max_i64(cost.wall_us, cost.cpu_us / build->cores);
	}
	timeline_release(&timeline);
	id_map_release(&step_ids);
	VEC_RELEASE(&units);
	return cost;
}
