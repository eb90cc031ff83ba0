#include "analysis/ranking.h"

#include "analysis/coverage.h"
#include "analysis/directories.h"
#include "analysis/occupancy.h"
#include "analysis/scope.h"
#include "analysis/short_paths.h"
#include "base/intern.h"
#include "base/text.h"
#include "profile/cxx_name.h"

#include <string.h>

const char *const sort_key_names[SORT_KEY_COUNT] = {"total", "self",   "count",
                                                    "cpu",   "memory", "wall-share"};

struct ranker {
	struct store *store;
	struct arena *arena;
	const struct build *build;
	const struct rank_query *query;
	rank_row_list *rows;
	id_list build_ids; /* borrowed */
	bool has_chosen_units;
	id_list unit_ids;
	struct id_map wall_shares;     /* by invocation */
	struct id_map home_is_project; /* 1: no, 2: yes */
};

int64_t ranking_key(const struct total *figures, enum sort_key sort)
{
	const int64_t keys[SORT_KEY_COUNT] = {figures->total_us,  figures->self_us,
	                                      figures->count,     figures->cpu_us,
	                                      figures->memory_kb, figures->wall_share_us};
	return keys[sort];
}

bool ranking_is_of_paths(enum kind kind)
{
	return kind == KIND_TU || kind == KIND_HEADER || kind == KIND_DIRECTORY ||
	       kind == KIND_LINK || kind == KIND_TRIGGER;
}

bool ranking_count_is_lower_bound(const struct total *figures, enum kind kind)
{
	return figures->basis == BASIS_SAMPLED && kind != KIND_PHASE;
}

/* These are not declared anywhere, so the project's part is what the project's TUs spend on them.
 */
static bool is_filtered_by_unit(enum kind kind)
{
	return kind == KIND_PHASE || kind == KIND_PASS || kind == KIND_TIMEVAR ||
	       kind == KIND_DIRECTORY;
}

/* Sets `unit_ids`, if the question is not about all of them. */
static bool choose_units(struct ranker *ranker, const char **source, struct err *err)
{
	const struct rank_query *query = ranker->query;
	bool by_unit = query->root && is_filtered_by_unit(query->kind);
	unit_name_list units = {0};
	ranker->has_chosen_units = query->in || by_unit || query->build_ids;
	if (!ranker->has_chosen_units)
		return true;
	VEC_EACH(id, &ranker->build_ids)
		store_list_units(ranker->store, ranker->arena, *id, &units);
	bool ok =
	        !query->in || scope_find_source(&units, query->in, &ranker->unit_ids, source, err);
	if (query->in && ok && by_unit && !scope_is_project_file(query->root, *source))
		ranker->unit_ids.count = 0;
	VEC_EACH(unit, &units)
		if (!query->in && (!by_unit || scope_is_project_file(query->root, unit->source)))
			VEC_ADD(&ranker->unit_ids, unit->id);
	free(units.items);
	return ok;
}

static bool weigh_steps(struct ranker *ranker, struct err *err)
{
	struct occupancy occupancy;
	bool ok = occupancy_load(&occupancy, ranker->store, ranker->arena, ranker->build, err);
	VEC_EACH(step, &occupancy.steps)
		*id_map_at(&ranker->wall_shares, step->id) =
		        occupancy_company(&occupancy, step).wall_share_us;
	occupancy_release(&occupancy);
	return ok;
}

static void add_link_rows(struct ranker *ranker)
{
	struct interner names = {0};
	step_list steps = {0};
	VEC_EACH(id, &ranker->build_ids)
		store_list_steps(ranker->store, ranker->arena, *id, &steps);
	VEC_EACH(step, &steps) {
		if (step->kind != STEP_LINK)
			continue;
		uint32_t id = intern_text(&names, step->name);
		struct total part = {.count = 1,
		                     .units = 1,
		                     .total_us = step->wall_us,
		                     .self_us = step->wall_us,
		                     .max_us = step->wall_us,
		                     .cpu_us = step->cpu_us,
		                     .memory_kb = step->max_rss_kb,
		                     .wall_share_us = id_map_get(&ranker->wall_shares, step->id)};
		if (id > ranker->rows->count)
			VEC_ADD(ranker->rows, (struct rank_row){.name = step->name});
		total_add(&ranker->rows->items[id - 1].figures, &part, KIND_LINK);
	}
	free(steps.items);
	intern_release(&names);
}

static void add_rows(struct ranker *ranker)
{
	const struct rank_query *query = ranker->query;
	enum kind kind = query->kind == KIND_DIRECTORY ? KIND_TU : query->kind;
	total_list totals = {0};
	if (kind == KIND_LINK) {
		add_link_rows(ranker);
	} else if (ranker->has_chosen_units || query->sort == SORT_WALL_SHARE) {
		if (!ranker->has_chosen_units)
			store_list_unit_ids(ranker->store, ranker->build->id, 0, &ranker->unit_ids);
		store_totals_of_units(ranker->store, &ranker->unit_ids, kind, &ranker->wall_shares,
		                      &totals);
	} else {
		store_totals(ranker->store, ranker->build->id, kind, &totals);
	}
	VEC_EACH(total, &totals)
		VEC_ADD(ranker->rows, (struct rank_row){.figures = *total});
	free(totals.items);
}

/* Names are fetched only when needed: there may be millions, and twenty are shown. */
static const char *name_of(struct ranker *ranker, struct rank_row *row)
{
	if (!row->name)
		row->name =
		        arena_text(ranker->arena, store_name(ranker->store, row->figures.name_id));
	return row->name;
}

static bool is_project(struct ranker *ranker, struct rank_row *row)
{
	const struct rank_query *query = ranker->query;
	if (is_filtered_by_unit(query->kind) || query->kind == KIND_LINK)
		return true;
	/* A D module goes by its name, and has its file as its home. */
	if (ranking_is_of_paths(query->kind) && !row->figures.home_id)
		return scope_is_project_file(query->root, name_of(ranker, row));
	/* One home cannot speak for a scope that both sides add to. */
	if (query->kind == KIND_NAMESPACE &&
	    (*name_of(ranker, row) == '(' || cxx_name_is_reserved(row->name)))
		return *row->name == '(';
	if (!row->figures.home_id)
		return !cxx_name_is_reserved(name_of(ranker, row));
	int64_t *known = id_map_at(&ranker->home_is_project, row->figures.home_id);
	if (!*known)
		*known = 1 + scope_is_project_file(query->root,
		                                   store_name(ranker->store, row->figures.home_id));
	return *known == 2;
}

static void filter(struct ranker *ranker)
{
	const struct rank_query *query = ranker->query;
	size_t kept = 0;
	VEC_EACH(row, ranker->rows) {
		if (query->root && !is_project(ranker, row))
			continue;
		if (!query->match ||
		    strcasestr(row->name ? row->name
		                         : store_name(ranker->store, row->figures.name_id),
		               query->match))
			ranker->rows->items[kept++] = *row;
	}
	ranker->rows->count = kept;
}

static int compare_figures(const void *left, const void *right, void *sort)
{
	const struct total *a = &((const struct rank_row *)left)->figures;
	const struct total *b = &((const struct rank_row *)right)->figures;
	int order = compare_i64(ranking_key(b, *(enum sort_key *)sort),
	                        ranking_key(a, *(enum sort_key *)sort));
	return order ? order : compare_i64(b->total_us, a->total_us);
}

static int compare_rows(const void *a, const void *b, void *sort)
{
	int order = compare_figures(a, b, sort);
	return order ? order
	             : strcmp(((const struct rank_row *)a)->name,
	                      ((const struct rank_row *)b)->name);
}

/* Keeps the first `limit` rows and those that tie with the last of them, in no order. */
static void keep_leaders(rank_row_list *rows, size_t limit, enum sort_key sort)
{
	size_t kept = 0;
	size_t trim_at = 2 * limit + 1024;
	struct rank_row last = {0};
	bool has_last = false;
	for (size_t i = 0; i < rows->count; i++) {
		if (!has_last || compare_figures(&rows->items[i], &last, &sort) <= 0)
			rows->items[kept++] = rows->items[i];
		if (kept <= limit || (kept < trim_at && i + 1 < rows->count))
			continue;
		qsort_r(rows->items, kept, sizeof(last), compare_figures, &sort);
		last = rows->items[limit - 1];
		has_last = true;
		while (compare_figures(&rows->items[kept - 1], &last, &sort))
			kept--;
		trim_at = 2 * kept + 1024;
	}
	rows->count = kept;
}

static void order_and_cut(struct ranker *ranker)
{
	rank_row_list *rows = ranker->rows;
	enum sort_key sort = ranker->query->sort;
	size_t limit = ranker->query->limit;
	if (limit && limit < rows->count)
		keep_leaders(rows, limit, sort);
	VEC_EACH(row, rows)
		name_of(ranker, row);
	if (rows->count)
		qsort_r(rows->items, rows->count, sizeof(*rows->items), compare_rows, &sort);
	if (limit && limit < rows->count)
		rows->count = limit;
}

static void rank(struct ranker *ranker, struct ranking *ranking, int64_t work_us)
{
	const struct rank_query *query = ranker->query;
	text_list paths = {0};
	add_rows(ranker);
	if (ranking_is_of_paths(query->kind)) {
		VEC_EACH(row, &ranking->rows)
			name_of(ranker, row);
		if (query->kind == KIND_DIRECTORY)
			directories_from_units(&ranking->rows, ranker->arena);
		VEC_EACH(row, &ranking->rows)
			VEC_ADD(&paths, row->name);
		short_paths_prepare(&paths);
	}
	ranking->entries = ranking->rows.count;
	filter(ranker);
	ranking->matches = ranking->rows.count;
	order_and_cut(ranker);
	VEC_EACH(row, &ranking->rows) {
		row->short_name = paths.count ? short_path(&paths, row->name) : row->name;
		row->share = (double)(query->sort == SORT_SELF ? row->figures.self_us
		                                               : row->figures.total_us) /
		             (double)max_i64(work_us, 1);
		row->wall_share = (double)row->figures.wall_share_us /
		                  (double)max_i64(ranker->build->wall_us, 1);
	}
	coverage_measure(ranking, ranker->store, ranker->build->id,
	                 ranker->has_chosen_units ? &ranker->unit_ids : NULL, query);
	free(paths.items);
}

bool ranking_make(struct ranking *ranking, struct store *store, struct arena *arena,
                  const struct build *build, int64_t work_us, const struct rank_query *query,
                  struct err *err)
{
	struct ranker ranker = {.store = store,
	                        .arena = arena,
	                        .build = build,
	                        .query = query,
	                        .rows = &ranking->rows};
	*ranking = (struct ranking){0};
	int64_t only_id = build->id;
	ranker.build_ids = query->build_ids ? *query->build_ids : (id_list){&only_id, 1, 0};
	if (query->build_ids && query->sort == SORT_WALL_SHARE)
		return err_set(err, "wall share is of one build, so it cannot go with --since");
	if (query->kind == KIND_LINK && query->in)
		return err_set(err, "--in is for what happens inside a TU, and a link does not");
	bool ok = choose_units(&ranker, &ranking->source, err) &&
	          (query->sort != SORT_WALL_SHARE || weigh_steps(&ranker, err));
	if (ok)
		rank(&ranker, ranking, work_us);
	free(ranker.unit_ids.items);
	id_map_release(&ranker.wall_shares);
	id_map_release(&ranker.home_is_project);
	return ok && store_ok(store, err);
}

void ranking_release(struct ranking *ranking)
{
	free(ranking->rows.items);
	*ranking = (struct ranking){0};
}
