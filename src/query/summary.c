#include "query/summary.h"

#include "base/format.h"
#include "base/text.h"
#include "query/caveats.h"

#define LARGE_DATABASE_BYTES (INT64_C(1) << 30)

/* What to look at, given the phase that takes longest. */
static const char *next_step(const struct ranking *phases)
{
	VEC_EACH(row, &phases->rows) {
		if (text_equal(row->name, phase_names[PHASE_PARSE]))
			return "top --by header";
		if (text_equal(row->name, phase_names[PHASE_INSTANTIATE]))
			return "top --by instantiation";
		if (!text_equal(row->name, phase_names[PHASE_OTHER]))
			return "top --by function";
	}
	return NULL;
}

bool summary_make(struct summary *summary, const struct chosen_build *chosen, size_t limit,
                  struct err *err)
{
	static const enum kind kinds[] = {
	        KIND_PHASE, KIND_TU, KIND_HEADER, KIND_TEMPLATE, KIND_INSTANTIATION, KIND_FUNCTION};
	struct ranking timevars = {0};
	*summary = (struct summary){0};
	store_list_failures(chosen->store, chosen->arena, chosen->build->id, &summary->failures);
	if (!chosen->sums.units)
		VEC_ADD(&summary->notes, caveat_for_empty_kind(chosen, KIND_TU));
	caveats_about_detail(chosen, &summary->notes);
	caveats_about_coverage(chosen, &summary->notes);
	bool ok = rankings_make(&summary->rankings, chosen, kinds, COUNT_OF(kinds),
	                        (struct rank_query){.limit = limit}, err);
	if (ok && !(summary->next = next_step(summary->rankings.items))) {
		ok = ranking_make(&timevars, chosen,
		                  &(struct rank_query){.kind = KIND_TIMEVAR, .limit = 1}, err);
		summary->next = timevars.entries ? "top --by timevar" : "top";
	}
	ranking_release(&timevars);
	return ok;
}

void summary_note_database(struct summary *summary, const struct chosen_build *chosen,
                           size_t running)
{
	struct arena *arena = chosen->arena;
	int64_t bytes = store_size(chosen->store);
	if (chosen->build->wall_us < 0)
		VEC_ADD(&summary->notes, "There is no timeline or wall time: what was imported "
		                         "carries no start times.");
	if (running)
		VEC_ADD(&summary->notes,
		        arena_format(arena, "Still running: %s.",
		                     format_count(arena, (int64_t)running, "step")));
	if (bytes > LARGE_DATABASE_BYTES)
		VEC_ADD(&summary->notes, arena_format(arena,
		                                      "The database has grown to %s. `btprof prune "
		                                      "--all --older-than 30d` frees space.",
		                                      format_memory(arena, bytes / 1024)));
}

void summary_release(struct summary *summary)
{
	rankings_release(&summary->rankings);
	VEC_RELEASE(&summary->failures);
	VEC_RELEASE(&summary->notes);
}
