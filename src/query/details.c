#include "query/details.h"

#include "base/format.h"
#include "query/caveats.h"

enum {
	ROWS_OF_A_PART = 3,
	HISTORY_ROWS = 8
};

static bool describe_unit(struct details *details, const struct chosen_build *chosen,
                          struct err *err)
{
	static const enum kind kinds[] = {KIND_PHASE,    KIND_LINE,      KIND_HEADER,
	                                  KIND_TEMPLATE, KIND_CONSTEVAL, KIND_FUNCTION};
	const struct rank_row *row = &details->entry.row;
	details->command =
	        store_command_text(chosen->store, chosen->arena,
	                           details->drill.units.items[0].step_id, &details->folder);
	store_units_of_source(chosen->store, chosen->arena, row->figures.name_id, HISTORY_ROWS,
	                      &details->history);
	return rankings_make(&details->parts, chosen, kinds, COUNT_OF(kinds),
	                     (struct rank_query){.limit = ROWS_OF_A_PART, .in = row->name}, err);
}

static void describe_link(struct details *details, const struct chosen_build *chosen)
{
	step_list steps = {0};
	store_list_steps(chosen->store, chosen->arena, chosen->build->id, &steps);
	VEC_EACH(step, &steps)
		if (step->kind == STEP_LINK && !strcmp(step->name, details->entry.row.name))
			details->command = store_command_text(chosen->store, chosen->arena,
			                                      step->id, &details->folder);
	if (!details->drill.tree.count)
		VEC_ADD(&details->notes, "Nothing was seen inside this link. Only lld, and GCC "
		                         "with -flto, are timed inside.");
	VEC_RELEASE(&steps);
}

bool details_make(struct details *details, const struct chosen_build *chosen, enum kind kind,
                  const char *part, bool reads_all, struct err *err)
{
	const struct drill *drill = &details->drill;
	*details = (struct details){0};
	if (!lookup_entry(&details->entry, chosen, kind, part, err) ||
	    !drill_make(&details->drill, chosen, &details->entry, reads_all, err))
		return false;
	if (drill->units_read < drill->units.count)
		VEC_ADD(&details->notes,
		        arena_format(
		                chosen->arena,
		                "The trees come from the costliest %zu of %zu TUs, which hold %s "
		                "of its time. `--all` reads them all.",
		                drill->units_read, drill->units.count,
		                format_share(
		                        chosen->arena,
		                        (double)drill->read_us /
		                                (double)max_i64(details->entry.row.figures.total_us,
		                                                1))));
	if (details->entry.kind == KIND_LINK) {
		describe_link(details, chosen);
		return true;
	}
	if (details->entry.kind == KIND_LINE)
		caveats_about_lines(chosen, &(rank_row_list){&details->entry.row, 1, 0},
		                    &details->notes);
	else if (!drill->tree.count && details->entry.kind != KIND_MACRO)
		caveats_about_detail(chosen, &details->notes);
	return details->entry.kind != KIND_TU || !drill->units.items ||
	       describe_unit(details, chosen, err);
}

void details_release(struct details *details)
{
	drill_release(&details->drill);
	rankings_release(&details->parts);
	VEC_RELEASE(&details->notes);
	VEC_RELEASE(&details->history);
}
