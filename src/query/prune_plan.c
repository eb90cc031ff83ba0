#include "query/prune_plan.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/project.h"

void prune_plan_make(struct prune_plan *plan, struct store *store, struct arena *arena,
                     const struct prune_rule *rule)
{
	MAP(int64_t) newer = {0}; /* by project */
	build_list builds = {0};
	int64_t now_us = clock_date_us();
	*plan = (struct prune_plan){.project =
	                                    rule->folder && !rule->build_id
	                                            ? store_project_of(store, arena, rule->folder)
	                                            : NULL};
	plan->candidates =
	        store_count_builds(store, (struct build_filter){.project = plan->project});
	store_select_builds(store, arena, &(struct build_filter){.label = rule->label}, &builds);
	VEC_EACH(build, &builds) {
		if ((*MAP_AT_TEXT(&newer, build->project))++ < rule->keep ||
		    (rule->age_us && now_us - build->recorded_us < rule->age_us) ||
		    (rule->build_id && build->id != rule->build_id))
			continue;
		if (plan->project && !text_equal(build->project, plan->project))
			plan->spared++;
		else
			VEC_ADD(&plan->builds,
			        chosen_build_of(store, arena,
			                        arena_copy_of(arena, build, sizeof(*build))));
	}
	MAP_RELEASE(&newer);
	VEC_RELEASE(&builds);
}

void prune_plan_release(struct prune_plan *plan)
{
	VEC_RELEASE(&plan->builds);
}
