#include "advice/advisers.h"

#include "advice/churn.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "profile/source_text.h"
#include "query/scope.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HIGH_SHARE 0.05
#define MEDIUM_SHARE 0.02
/* Less is lost in the noise between two builds. */
#define LEAST_SHARE 0.005
#define LEAST_US (50.0 * MILLISECOND_US)

const char *const advice_kind_names[ADVICE_KIND_COUNT] = {"pch",   "include", "extern-template",
                                                          "unity", "split",   "schedule"};

const char *advice_priority(const struct advice *advice)
{
	return advice->share >= HIGH_SHARE     ? "high"
	       : advice->share >= MEDIUM_SHARE ? "medium"
	                                       : "low";
}

size_t advice_batch_end(const struct compile_groups *compiles, const struct advice *advice,
                        size_t first)
{
	const struct saving *savings = advice->savings.items;
	size_t end = first;
	while (end < advice->savings.count &&
	       compiles->units.items[savings[end].unit].batch ==
	               compiles->units.items[savings[first].unit].batch)
		end++;
	return end;
}

const char *adviser_name(struct adviser *adviser, int64_t name_id)
{
	return store_name(adviser->compiles.store, adviser->compiles.arena, name_id);
}

const char *advice_path(const struct adviser *adviser, const char *path)
{
	const char *inside = text_after(path, adviser->compiles.build->root);
	return inside && *inside == '/' ? inside + 1 : path;
}

void adviser_say(struct adviser *adviser, text_list *lines, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	VEC_ADD(lines, arena_vformat(adviser->compiles.arena, format, args));
	va_end(args);
}

const char *adviser_spelling(struct adviser *adviser, const char *includer, int64_t line,
                             const char *included)
{
	struct arena *arena = adviser->compiles.arena;
	struct arena scratch = {0};
	const char *text =
	        line ? compile_groups_read(&adviser->compiles, &scratch, includer) : NULL;
	const char *written = source_included_name(arena, source_line(text, line));
	arena_release(&scratch);
	return written && strstr(written, path_base(included))
	               ? written
	               : scope_spelling(arena, adviser->compiles.build->root, included);
}

double adviser_least_saving(const struct adviser *adviser)
{
	const struct compile_groups *compiles = &adviser->compiles;
	return fmax(LEAST_US, LEAST_SHARE * (double)adviser->cpu_us) * (double)compiles->examined /
	       (double)max_i64((int64_t)compiles->units.count, 1);
}

static void spread_savings(const struct compile_groups *compiles, struct advice *advice)
{
	double *fractions = mem_alloc(compiles->units.count, sizeof(*fractions));
	VEC_EACH(saving, &advice->savings)
		fractions[saving->unit] +=
		        saving->us / (double)max_i64(compiles->units.items[saving->unit].cpu_us, 1);
	advice->savings.count = 0;
	for (size_t i = 0; i < compiles->units.count; i++) {
		const struct grouped_unit *unit = &compiles->units.items[i];
		double fraction =
		        fractions[advice->kind == ADVICE_SCHEDULE ? i : unit->representative];
		if (fraction != 0)
			VEC_ADD(&advice->savings,
			        (struct saving){i, fmin(fraction, 1) * (double)unit->cpu_us});
	}
	free(fractions);
}

/* A batch runs as one job, in the place of its first unit. */
static void merge_batches(const struct compile_groups *compiles, const struct advice *advice,
                          const struct id_map *nodes, int64_t *durations_us)
{
	int64_t first_node = 0;
	size_t batch = 0;
	VEC_EACH(saving, &advice->savings) {
		const struct grouped_unit *unit = &compiles->units.items[saving->unit];
		int64_t node = id_map_get(nodes, unit->facts.step_id);
		if (unit->batch != batch) {
			first_node = node;
		} else if (node && first_node && node != first_node) {
			durations_us[first_node - 1] += durations_us[node - 1];
			durations_us[node - 1] = 0;
		}
		batch = unit->batch;
	}
}

static int64_t predict_wall_saving(const struct adviser *adviser, const struct advice *advice)
{
	const struct compile_groups *compiles = &adviser->compiles;
	const struct graph *graph = &adviser->timeline.graph;
	struct replay changed = adviser->timeline.replay;
	struct id_map nodes = {0};
	double longest_one_off_us = 0;
	changed.durations_us = mem_alloc(graph->nodes.count, sizeof(int64_t));
	memcpy(changed.durations_us, adviser->timeline.replay.durations_us,
	       graph->nodes.count * sizeof(int64_t));
	for (size_t i = 0; i < adviser->timeline.occupancy.steps.count; i++)
		*id_map_at(&nodes, graph->nodes.items[i].step->id) = (int64_t)i + 1;
	VEC_EACH(saving, &advice->savings) {
		int64_t node =
		        id_map_get(&nodes, compiles->units.items[saving->unit].facts.step_id);
		if (node)
			changed.durations_us[node - 1] =
			        max_i64(changed.durations_us[node - 1] - (int64_t)saving->us, 0);
	}
	if (advice->kind == ADVICE_UNITY)
		merge_batches(compiles, advice, &nodes, changed.durations_us);
	/* Nothing that uses a precompiled header can start before it is built. */
	VEC_EACH(precompiled, &advice->precompiled)
		longest_one_off_us = fmax(longest_one_off_us, precompiled->building_us);
	int64_t saved_us =
	        replay_wall(&adviser->timeline.replay, compiles->slots, REPLAY_AS_RECORDED) -
	        replay_wall(&changed, compiles->slots, REPLAY_AS_RECORDED) -
	        (int64_t)fmax(longest_one_off_us, advice->one_off_us / (double)compiles->slots);
	replay_release(&changed);
	id_map_release(&nodes);
	return saved_us;
}

void adviser_add(struct adviser *adviser, struct advice *advice)
{
	double cpu_us = -advice->one_off_us;
	spread_savings(&adviser->compiles, advice);
	VEC_EACH(saving, &advice->savings)
		cpu_us += saving->us;
	advice->cpu_us = (int64_t)cpu_us;
	advice->predicted_us = advice->saves_only_wall ? advice->wall_us : advice->cpu_us;
	advice->share = (double)advice->predicted_us /
	                (double)max_i64(advice->saves_only_wall ? adviser->compiles.build->wall_us
	                                                        : adviser->cpu_us,
	                                1);
	if (!advice->is_warning &&
	    (advice->share < LEAST_SHARE || (double)advice->predicted_us < LEAST_US)) {
		advice_release(advice);
		return;
	}
	advice->has_wall = adviser->compiles.timeline;
	if (!advice->saves_only_wall && advice->has_wall)
		advice->wall_us = predict_wall_saving(adviser, advice);
	VEC_ADD(&adviser->rows, *advice);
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

static bool run_models(struct adviser *adviser, struct err *err)
{
	static const struct model *const models[] = {&pch_advice, &include_advice,
	                                             &extern_template_advice, &unity_advice};
	void *states[COUNT_OF(models)];
	bool ok = true;
	for (size_t m = 0; m < COUNT_OF(models); m++)
		states[m] = mem_alloc(1, models[m]->state_size);
	for (size_t i = 0; ok && i < adviser->compiles.units.count; i++) {
		struct unit_work work;
		const struct grouped_unit *unit = &adviser->compiles.units.items[i];
		if (unit->representative != i || unit->facts.detail <= DETAIL_REPORT)
			continue;
		ok = unit_work_load(&work, &adviser->compiles, i, err);
		for (size_t m = 0; m < COUNT_OF(models); m++)
			models[m]->observe(states[m], adviser, &work);
		unit_work_release(&work);
	}
	for (size_t m = 0; m < COUNT_OF(models); m++) {
		models[m]->conclude(states[m], adviser);
		free(states[m]);
	}
	return ok;
}

static void add_notes(struct adviser *adviser)
{
	const struct compile_groups *compiles = &adviser->compiles;
	if (compiles->examined < compiles->units.count)
		adviser_say(adviser, &adviser->notes,
		            "The events of %zu evenly spaced TUs stand for all %zu.",
		            compiles->examined, compiles->units.count);
	if (compiles->build->is_import)
		VEC_ADD(&adviser->notes,
		        "An import has no flags, sources or full include graph. So its TUs are "
		        "taken to share their flags, "
		        "wall time stands in for CPU time, and no #include can be advised on.");
}

bool advice_make(struct adviser *adviser, struct store *store, struct arena *arena,
                 const build_list *builds, const struct build *build, struct err *err)
{
	struct build_sums sums;
	struct err ignored;
	*adviser = (struct adviser){.compiles = {.store = store, .arena = arena, .build = build}};
	store_sum_build(store, arena, build->id, &sums);
	adviser->cpu_us = sums.cpu_us >= 0 ? sums.cpu_us : sums.work_us;
	if (timeline_make(&adviser->timeline, store, arena, build, &ignored))
		adviser->compiles.timeline = &adviser->timeline;
	compile_groups_make(&adviser->compiles);
	churn_find(&adviser->volatile_files, store, builds, build);
	if (!run_models(adviser, err))
		return false;
	advise_on_duplicates(adviser);
	if (adviser->compiles.timeline)
		advise_on_schedule(adviser);
	VEC_SORT(&adviser->rows, compare_advice);
	VEC_EACH(row, &adviser->rows)
		for (const struct advice *better = adviser->rows.items;
		     better < row && !row->alternative_to; better++)
			if (overlap(row, better))
				row->alternative_to = (size_t)(better - adviser->rows.items) + 1;
	add_notes(adviser);
	return store_ok(store, err);
}

void advice_release(struct advice *advice)
{
	VEC_EACH(precompiled, &advice->precompiled)
		VEC_RELEASE(&precompiled->headers);
	VEC_RELEASE(&advice->precompiled);
	VEC_RELEASE(&advice->evidence);
	VEC_RELEASE(&advice->edits);
	VEC_RELEASE(&advice->savings);
	VEC_RELEASE(&advice->measurement.broken);
	VEC_RELEASE(&advice->measurement.errors);
	intern_release(&advice->files);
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
