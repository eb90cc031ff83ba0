/* A source that is still compiling while other job slots stand empty. */
#include "advice/wall.h"

#include "base/format.h"
#include "base/path.h"
#include "base/text.h"
#include "store/totals.h"

#include <inttypes.h>

#define LEAST_EMPTY_SLOTS 0.3

enum {
	MOST_PARTS = 4
};

/* Its self time, and the name of the costliest. */
static int64_t time_of_kind(struct adviser *adviser, int64_t unit_id, enum kind kind,
                            struct total *costliest)
{
	total_list totals = {0};
	int64_t sum_us = 0;
	store_totals_of_units(adviser->compiles.store, &(id_list){&unit_id, 1, 0}, kind,
	                      &(struct id_map){0}, &totals);
	*costliest = (struct total){0};
	VEC_EACH(total, &totals) {
		sum_us += total->self_us;
		*costliest = total->total_us > costliest->total_us ? *total : *costliest;
	}
	VEC_RELEASE(&totals);
	return sum_us;
}

static void advise_splitting(struct adviser *adviser, size_t node, const struct unit_facts *unit)
{
	struct arena *arena = adviser->compiles.arena;
	struct total function;
	int64_t parts = min_i64(adviser->compiles.slots, MOST_PARTS);
	int64_t whole_us = adviser->timeline.replay.durations_us[node];
	/* Each part parses the headers again. */
	int64_t headers_us =
	        (int64_t)((double)whole_us *
	                  (double)time_of_kind(adviser, unit->id, KIND_HEADER, &function) /
	                  (double)max_i64(unit->wall_us, 1));
	int64_t part_us = headers_us + (whole_us - headers_us) / parts;
	struct advice advice =
	        wall_advice(unit->source,
	                    wall_saving_if_shorter(adviser, node, part_us, part_us * (parts - 1)));
	const char *shown = advice_path(adviser, unit->source);
	time_of_kind(adviser, unit->id, KIND_FUNCTION, &function);
	advice.step_id = unit->step_id;
	advice.one_off_us = (double)(headers_us * (parts - 1));
	advice.action = arena_format(arena, "Split %s into %" PRId64 " files", shown, parts);
	adviser_say(adviser, &advice.evidence,
	            "It takes %s of the build's %s, and other job slots stand empty while it ends.",
	            format_time(arena, unit->wall_us),
	            format_time(arena, adviser->timeline.occupancy.wall_us));
	if (function.total_us * 2 >= unit->wall_us) {
		const char *name = adviser_name(adviser, function.name_id);
		advice.action =
		        arena_format(arena, "Split the function `%s` of %s over %" PRId64 " files",
		                     name, shown, parts);
		adviser_say(adviser, &advice.evidence, "%s of that goes on `%s`.",
		            format_time(arena, function.total_us), name);
	}
	adviser_say(adviser, &advice.edits,
	            "%s: divide it evenly; `btprof show %s` lists what is inside", shown,
	            text_shell_word(arena, path_base(shown)));
	wall_add_if_sizeable(adviser, &advice);
}

static void conclude(void *state, struct adviser *adviser)
{
	const struct occupancy *occupancy = &adviser->timeline.occupancy;
	id_list nodes = {0};
	(void)state;
	if (adviser->compiles.timeline)
		wall_long_steps(adviser, &nodes);
	VEC_EACH(node, &nodes) {
		const struct stored_step *step = &occupancy->steps.items[*node];
		bool leaves_slots_empty = occupancy_concurrency(occupancy, step).running <
		                          (double)adviser->compiles.slots - LEAST_EMPTY_SLOTS;
		VEC_EACH(unit, &adviser->compiles.units)
			if (unit->facts.step_id == step->id && !unit->facts.is_share &&
			    leaves_slots_empty)
				advise_splitting(adviser, (size_t)*node, &unit->facts);
	}
	VEC_RELEASE(&nodes);
}

const struct advice_kind split_advice = {
        .name = "split", .remedy = "splitting one file", .conclude = conclude};
