#include "advice/fix.h"

#include "advice/advisers.h"
#include "advice/extern_template.h"
#include "advice/replaying.h"
#include "base/clock.h"
#include "base/format.h"
#include "prove/trust.h"
#include "query/caveats.h"

/* Each costs a compile of every unit that reads its header. */
enum {
	MOST_EXTERNS = 3
};
#define LEAST_EXTERN_SHARE 0.01

static void plan_extern(struct fix *fix, const struct advice *advice)
{
	const struct include_map *map = &fix->adviser.includes.plan.map;
	const struct extern_change *change = advice->change;
	struct extern_edit edit = {
	        .instantiation = change->instantiation,
	        .header = (uint32_t)(change->header - map->files.items),
	        .keeper = (size_t)(include_map_unit(map, change->keeper) - map->units.items),
	        .savings_us =
	                arena_array(fix->adviser.compiles.arena, map->units.count, sizeof(double))};
	VEC_EACH(saving, &advice->savings)
		edit.savings_us[include_map_unit(map, saving->unit) - map->units.items] =
		        saving->us;
	VEC_ADD(&fix->plan.externs, edit);
}

static void make_plan(struct fix *fix)
{
	struct adviser *adviser = &fix->adviser;
	const struct compile_groups *compiles = &adviser->compiles;
	fix->plan.includes = &adviser->includes.plan;
	fix->plan.root = adviser->includes.root;
	VEC_EACH(each, &adviser->includes.plan.map.units) {
		const struct grouped_unit *unit = &compiles->units.items[each->number];
		VEC_ADD(&fix->plan.units,
		        (struct proof_unit){.compile = compile_groups_command(compiles, unit),
		                            .family = compiles->groups.items[unit->group].family});
	}
	VEC_EACH(advice, &adviser->rows)
		if (((const struct extern_change *)advice->change)->header &&
		    advice->share >= LEAST_EXTERN_SHARE && fix->plan.externs.count < MOST_EXTERNS)
			plan_extern(fix, advice);
	replaying_read_symbols(adviser, &fix->plan.symbols);
}

static void add_notes(struct fix *fix)
{
	struct adviser *adviser = &fix->adviser;
	const text_list *uncompiled = &adviser->includes.uncompiled;
	if (!adviser->chosen->sums.units)
		VEC_ADD(&fix->notes, caveat_for_empty_kind(adviser->chosen, KIND_TU));
	caveats_about_detail(adviser->chosen, &fix->notes);
	caveats_about_coverage(adviser->chosen, &fix->notes);
	VEC_EACH(note, &adviser->notes)
		VEC_ADD(&fix->notes, *note);
	if (!fix->outcome.patch.edits.count)
		return;
	VEC_ADD(&fix->notes,
	        "Only the recorded configurations are proven: another compiler, system or set of "
	        "flags may need a line that was dropped. Lines that move change __LINE__.");
	if (uncompiled->count)
		adviser_say(adviser, &fix->notes,
		            "Not proven, since this build did not compile %s: %s.",
		            uncompiled->count == 1 ? "it" : "them",
		            advice_list_paths(adviser, uncompiled));
}

bool fix_make(struct fix *fix, const struct chosen_build *chosen, int64_t budget_us,
              struct progress *progress, struct err *err)
{
	int64_t deadline_us = budget_us ? clock_steady_us() + budget_us : 0;
	*fix = (struct fix){0};
	if (!trust_check_origin(chosen->build, chosen->arena, "fix", err) ||
	    !advice_make_exactly(&fix->adviser, chosen, &extern_template_advice, err) ||
	    !replaying_is_allowed(&fix->adviser.compiles, "fix", err))
		return false;
	make_plan(fix);
	if (fix->plan.includes->needs.by_file &&
	    !patch_search(&fix->plan, deadline_us, progress, &fix->outcome, err))
		return false;
	edits_add_patch(&fix->patch, &fix->outcome.patch.edits, fix->plan.root);
	add_notes(fix);
	return true;
}

void fix_release(struct fix *fix)
{
	patch_outcome_release(&fix->outcome);
	patch_plan_release(&fix->plan);
	adviser_release(&fix->adviser);
	buf_release(&fix->patch);
	VEC_RELEASE(&fix->notes);
}
