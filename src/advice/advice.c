#include "advice/advisers.h"

#include "advice/churn.h"
#include "query/caveats.h"

#include <stdlib.h>
#include <string.h>

#define HIGH_SHARE 0.05
#define MEDIUM_SHARE 0.02

const char *advice_priority(const struct advice *advice)
{
	return advice->share >= HIGH_SHARE     ? "high"
	       : advice->share >= MEDIUM_SHARE ? "medium"
	                                       : "low";
}

static bool share_units(const struct advice *a, const struct advice *b)
{
	for (size_t i = 0, j = 0; i < a->savings.count && j < b->savings.count;) {
		int order = compare_i64((int64_t)a->savings.items[i].unit,
		                        (int64_t)b->savings.items[j].unit);
		if (!order)
			return true;
		i += order < 0;
		j += order > 0;
	}
	return false;
}

static bool overlap(const struct advice *a, const struct advice *b)
{
	if (a->saves_only_wall || b->saves_only_wall)
		return a->step_id && a->step_id == b->step_id;
	bool shares_work = a->removes_repeats || b->removes_repeats;
	for (uint32_t id = 1; id <= intern_count(&a->files); id++)
		shares_work |=
		        intern_find(&b->files, intern_key(&a->files, id), sizeof(int64_t)) != 0;
	return shares_work && share_units(a, b);
}

static int compare_advice(const void *left, const void *right)
{
	const struct advice *a = left;
	const struct advice *b = right;
	return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
	                            : strcmp(a->name, b->name);
}

static bool run_kinds(struct adviser *adviser, struct err *err)
{
	VEC(void *) states = {0};
	bool ok = true;
	for (size_t k = 0; advice_kinds[k]; k++)
		VEC_ADD(&states, mem_alloc(1, advice_kinds[k]->state_size));
	for (size_t i = 0; ok && i < adviser->compiles.units.count; i++) {
		struct unit_work work;
		const struct grouped_unit *unit = &adviser->compiles.units.items[i];
		if (unit->representative != i || unit->facts.detail <= DETAIL_REPORT)
			continue;
		ok = unit_work_load(&work, &adviser->compiles, i, err);
		for (size_t k = 0; k < states.count; k++)
			if (advice_kinds[k]->observe)
				advice_kinds[k]->observe(states.items[k], adviser, &work);
		unit_work_release(&work);
	}
	for (size_t k = 0; k < states.count; k++) {
		adviser->kind_at_work = advice_kinds[k];
		advice_kinds[k]->conclude(states.items[k], adviser);
		free(states.items[k]);
	}
	VEC_RELEASE(&states);
	return ok;
}

static void add_notes(struct adviser *adviser)
{
	const struct compile_groups *compiles = &adviser->compiles;
	if (compiles->examined < compiles->units.count)
		adviser_say(adviser, &adviser->notes,
		            "The events of %zu evenly spaced TUs stand for all %zu.",
		            compiles->examined, compiles->units.count);
	if (!compiles->build->has_graphs)
		VEC_ADD(&adviser->notes,
		        "An import has no flags, sources or full include graph. So its TUs are "
		        "taken to share their flags, "
		        "wall time stands in for CPU time, and no #include can be advised on.");
}

bool advice_make(struct adviser *adviser, const struct chosen_build *chosen, struct err *err)
{
	struct err ignored;
	*adviser = (struct adviser){.cpu_us = chosen->sums.cpu_us >= 0 ? chosen->sums.cpu_us
	                                                               : chosen->sums.work_us};
	bool has_timeline = timeline_make(&adviser->timeline, chosen->store, chosen->arena,
	                                  chosen->build, &ignored);
	compile_groups_make(&adviser->compiles, chosen, has_timeline ? &adviser->timeline : NULL);
	churn_find(&adviser->volatile_files, chosen->store, chosen->build);
	if (!run_kinds(adviser, err))
		return false;
	VEC_SORT(&adviser->rows, compare_advice);
	VEC_EACH(row, &adviser->rows)
		for (const struct advice *better = adviser->rows.items;
		     better < row && !row->alternative_to; better++)
			if (overlap(row, better))
				row->alternative_to = (size_t)(better - adviser->rows.items) + 1;
	add_notes(adviser);
	return store_ok(chosen->store, err);
}

size_t advice_select(struct adviser *adviser, const struct advice_kind *kind, size_t limit,
                     advice_refs *rows)
{
	size_t matches = 0;
	VEC_EACH(advice, &adviser->rows)
		if ((!kind || kind == advice->kind) && (matches++ < limit || !limit))
			VEC_ADD(rows, advice);
	return matches;
}

void advice_add_caveats(const struct adviser *adviser, const struct chosen_build *chosen,
                        const struct advice_kind *kind, size_t matches, text_list *notes)
{
	if (!matches)
		VEC_ADD(notes, !chosen->sums.units ? caveat_for_empty_kind(chosen, KIND_TU)
		               : kind              ? "There is no advice of that kind."
		                      : "Nothing is worth changing: no advice would save 0.5% of "
		                        "this build, and at least 50ms.");
	caveats_about_detail(chosen, notes);
	caveats_about_coverage(chosen, notes);
	VEC_EACH(note, &adviser->notes)
		VEC_ADD(notes, *note);
}

void adviser_release(struct adviser *adviser)
{
	VEC_EACH(row, &adviser->rows)
		advice_release(row);
	VEC_RELEASE(&adviser->rows);
	VEC_RELEASE(&adviser->notes);
	intern_release(&adviser->volatile_files);
	compile_groups_release(&adviser->compiles);
	timeline_release(&adviser->timeline);
}
