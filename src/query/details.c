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
	static const enum kind kinds[] = {KIND_PHASE, KIND_HEADER, KIND_TEMPLATE, KIND_CONSTEVAL,
	                                  KIND_FUNCTION};
	const struct rank_row *row = &details->entry.row;
	details->command =
	        store_command_text(chosen->store, chosen->arena,
	                           details->drill.units.items[0].step_id, &details->folder);
	store_units_of_source(chosen->store, chosen->arena, row->figures.name_id, HISTORY_ROWS,
	                      &details->history);
	return rankings_make(&details->parts, chosen, kinds, COUNT_OF(kinds),
	                     (struct rank_query){.limit = ROWS_OF_A_PART, .in = row->name}, err);
}

bool details_make(struct details *details, const struct chosen_build *chosen, enum kind kind,
                  const char *part, struct err *err)
{
	const struct drill *drill = &details->drill;
	*details = (struct details){0};
	if (!lookup_entry(&details->entry, chosen, kind, part, err) ||
	    !drill_make(&details->drill, chosen, &details->entry, err))
		return false;
	if (drill->units_read < drill->units.count)
		VEC_ADD(&details->notes,
		        arena_format(
		                chosen->arena,
		                "The trees come from the costliest %zu of %zu TUs, which hold %s "
		                "of its time.",
		                drill->units_read, drill->units.count,
		                format_share(
		                        chosen->arena,
		                        (double)drill->read_us /
		                                (double)max_i64(details->entry.row.figures.total_us,
		                                                1))));
	if (!drill->tree.count)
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
