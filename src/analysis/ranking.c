#include "analysis/ranking.h"

#include "analysis/directories.h"
#include "analysis/scope.h"
#include "analysis/short_paths.h"
#include "base/intern.h"
#include "base/text.h"
#include "profile/cxx_name.h"

#include <string.h>

const char *const sort_key_names[SORT_KEY_COUNT] = {"total", "self", "count", "cpu", "memory"};

struct ranker {
	struct store *store;
	struct arena *arena;
	const struct rank_query *query;
	rank_row_list *rows;
	struct id_map home_is_project; /* 1: no, 2: yes */
};

int64_t ranking_key(const struct total *figures, enum sort_key sort)
{
	const int64_t keys[SORT_KEY_COUNT] = {figures->total_us, figures->self_us, figures->count,
	                                      figures->cpu_us, figures->memory_kb};
	return keys[sort];
}

bool ranking_is_of_paths(enum kind kind)
{
	return kind == KIND_TU || kind == KIND_HEADER || kind == KIND_DIRECTORY;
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

static bool read_totals(struct ranker *ranker, int64_t build_id, total_list *totals,
                        const char **source, struct err *err)
{
	const struct rank_query *query = ranker->query;
	enum kind kind = query->kind == KIND_DIRECTORY ? KIND_TU : query->kind;
	bool by_unit = query->root && is_filtered_by_unit(query->kind);
	if (!query->in && !by_unit) {
		store_totals(ranker->store, build_id, kind, totals);
		return true;
	}
	unit_name_list units = {0};
	id_list ids = {0};
	store_list_units(ranker->store, ranker->arena, build_id, &units);
	bool ok = !query->in || scope_find_source(&units, query->in, &ids, source, err);
	if (query->in && ok && by_unit && !scope_is_project_file(query->root, *source))
		ids.count = 0;
	VEC_EACH(unit, &units)
		if (!query->in && scope_is_project_file(query->root, unit->source))
			VEC_ADD(&ids, unit->id);
	if (ok)
		store_totals_of_units(ranker->store, &ids, kind, totals);
	free(units.items);
	free(ids.items);
	return ok;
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
	if (is_filtered_by_unit(query->kind))
		return true;
	if (ranking_is_of_paths(query->kind))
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

/* GCC's `phase` rows and its `|` rows each repeat time that the other rows have. */
static bool repeats_other_rows(enum kind kind, const char *name)
{
	return kind == KIND_TIMEVAR && (text_starts(name, "phase ") || *name == '|' ||
	                                text_starts(name, "Clang front-end"));
}

static void measure_coverage(struct ranking *ranking, const struct rank_query *query)
{
	int64_t largest_us = 0;
	bool has_nested_time = false;
	VEC_EACH(row, &ranking->rows) {
		if (repeats_other_rows(query->kind, row->name))
			continue;
		ranking->covered_us += row->figures.self_us;
		largest_us = max_i64(largest_us, row->figures.total_us);
		has_nested_time |= row->figures.total_us != row->figures.self_us;
	}
	if (query->sort == SORT_SELF)
		return;
	ranking->covered_us = max_i64(ranking->covered_us, largest_us);
	ranking->covers_more = has_nested_time && ranking->rows.count < ranking->entries;
}

bool ranking_make(struct ranking *ranking, struct store *store, struct arena *arena,
                  int64_t build_id, int64_t work_us, const struct rank_query *query,
                  struct err *err)
{
	struct ranker ranker = {store, arena, query, &ranking->rows, {0}};
	total_list totals = {0};
	text_list paths = {0};
	*ranking = (struct ranking){0};
	if (!read_totals(&ranker, build_id, &totals, &ranking->source, err))
		return false;
	VEC_EACH(total, &totals)
		VEC_ADD(&ranking->rows, (struct rank_row){.figures = *total});
	free(totals.items);
	if (ranking_is_of_paths(query->kind)) {
		VEC_EACH(row, &ranking->rows)
			name_of(&ranker, row);
		if (query->kind == KIND_DIRECTORY)
			directories_from_units(&ranking->rows, arena);
		VEC_EACH(row, &ranking->rows)
			VEC_ADD(&paths, row->name);
		short_paths_prepare(&paths);
	}
	ranking->entries = ranking->rows.count;
	filter(&ranker);
	ranking->matches = ranking->rows.count;
	order_and_cut(&ranker);
	VEC_EACH(row, &ranking->rows) {
		row->short_name = paths.count ? short_path(&paths, row->name) : row->name;
		row->share = (double)(query->sort == SORT_SELF ? row->figures.self_us
		                                               : row->figures.total_us) /
		             (double)max_i64(work_us, 1);
	}
	measure_coverage(ranking, query);
	free(paths.items);
	id_map_release(&ranker.home_is_project);
	return store_ok(store, err);
}

void ranking_release(struct ranking *ranking)
{
	free(ranking->rows.items);
	*ranking = (struct ranking){0};
}
