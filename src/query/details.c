#include "query/details.h"

#include "base/format.h"
#include "query/caveats.h"
#include "store/steps.h"

enum {
	ROWS_OF_A_PART = 3,
	HISTORY_ROWS = 8
};

static bool describe_unit(struct details *details, const struct chosen_build *chosen,
                          struct err *err)
{
	static const enum kind kinds[] = {KIND_PHASE,    KIND_LINE,      KIND_HEADER,
	                                  KIND_TEMPLATE, KIND_CONSTEVAL, KIND_FUNCTION};
	const struct rank_row *row = &details->drill.entry.row;
	details->command =
	        store_command_text(chosen->store, chosen->arena,
	                           details->drill.units.items[0].step_id, &details->folder);
	store_units_of_source(chosen->store, chosen->arena, row->figures.name_id, HISTORY_ROWS,
	                      &details->history);
	id_list unit_ids = {0};
	VEC_EACH(unit, &details->drill.units)
		VEC_ADD(&unit_ids, unit->id);
	bool ok = details->drill.is_over_budget ||
	          rankings_make(&details->parts, chosen, kinds, COUNT_OF(kinds),
	                        (struct rank_query){.limit = ROWS_OF_A_PART, .unit_ids = &unit_ids},
	                        err);
	VEC_RELEASE(&unit_ids);
	return ok;
}

static void describe_link(struct details *details, const struct chosen_build *chosen,
                          step_list *steps)
{
	if (!steps->count)
		store_list_steps(chosen->store, chosen->arena, chosen->build->id, steps);
	VEC_EACH(step, steps)
		if (step->kind == STEP_LINK && !strcmp(step->name, details->drill.entry.row.name))
			details->command = store_command_text(chosen->store, chosen->arena,
			                                      step->id, &details->folder);
	if (!details->drill.tree.count && !details->drill.is_over_budget)
		VEC_ADD(&details->notes, "Nothing was seen inside this link. Only lld, and GCC "
		                         "with -flto, are timed inside.");
}

static void add_caveats(struct details *details, const struct chosen_build *chosen,
                        const text_list *gaps)
{
	struct drill *drill = &details->drill;
	struct arena *arena = chosen->arena;
	enum kind kind = drill->entry.kind;
	if (drill->units_read < drill->unit_count && !drill->is_over_budget)
		VEC_ADD(&details->notes,
		        arena_format(
		                arena,
		                "The trees come from the costliest %zu of %zu TUs, which hold %s "
		                "of its time. `--all` reads them all.",
		                drill->units_read, drill->unit_count,
		                format_share(arena, share_of(drill->read_us,
		                                             drill->entry.row.figures.total_us))));
	if (kind == KIND_LINE)
		caveats_about_lines(chosen, &(rank_row_list){&drill->entry.row, 1, 0},
		                    &details->notes);
	else if (!drill->tree.count && !drill->is_over_budget && kind != KIND_MACRO &&
	         kind != KIND_LINK)
		VEC_EACH(gap, gaps)
			VEC_ADD(&details->notes, *gap);
}

bool details_make(struct details *all, size_t count, const struct chosen_build *chosen,
                  struct drill_scope scope, struct err *err)
{
	drill_refs drills = {0};
	step_list steps = {0};
	text_list gaps = {0};
	for (size_t i = 0; i < count; i++)
		VEC_ADD(&drills, &all[i].drill);
	bool ok = drills_make(&drills, chosen, scope, err);
	caveats_about_detail(chosen, &gaps);
	for (struct details *details = all; ok && details < all + count; details++) {
		add_caveats(details, chosen, &gaps);
		if (details->drill.entry.kind == KIND_LINK)
			describe_link(details, chosen, &steps);
		else if (details->drill.entry.kind == KIND_TU && details->drill.units.items)
			ok = describe_unit(details, chosen, err);
	}
	VEC_RELEASE(&drills);
	VEC_RELEASE(&steps);
	VEC_RELEASE(&gaps);
	return ok;
}

void details_release(struct details *details)
{
	drill_release(&details->drill);
	rankings_release(&details->parts);
	VEC_RELEASE(&details->notes);
	VEC_RELEASE(&details->history);
}
