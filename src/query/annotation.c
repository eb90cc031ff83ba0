#include "query/annotation.h"

#include "base/file.h"
#include "base/format.h"
#include "base/path.h"
#include "base/text.h"
#include "query/caveats.h"
#include "query/scope.h"
#include "store/versions.h"

enum {
	CANDIDATES_SHOWN = 8
};

static bool fail_to_find(const struct chosen_build *chosen, const char *name, struct err *err)
{
	if (!chosen->sums.units_with_lines)
		return err_set(err, "%s", caveat_for_empty_kind(chosen, KIND_LINE));
	return err_set(err,
	               file_exists(name)
	                       ? "no line of '%s' has a cost in this build: it was not compiled, "
	                         "is not the project's own, or took too little time to be seen"
	                       : "no file with a costly line matches '%s'; `btprof top --by line` "
	                         "lists them",
	               name);
}

bool annotation_find_file(const struct chosen_build *chosen, const char *name, int64_t *file_id,
                          struct err *err)
{
	struct arena *arena = chosen->arena;
	struct path_resolver paths = {.directory = path_current(arena)};
	const char *resolved = path_resolve(&paths, name);
	const char *end = path_tidy(arena_text(arena, name));
	id_list ids = {0};
	text_list matches = {0};
	store_list_charged_files(chosen->store, chosen->build->id, &ids);
	VEC_EACH(id, &ids) {
		const char *path = store_name(chosen->store, arena, *id);
		bool is_exact = text_equal(path, resolved);
		/* A file that is here is the one meant, unless the build is of another checkout. */
		if (!is_exact && (!path_ends(path, end) ||
		                  (chosen->build->has_local_sources && file_exists(name) &&
		                   path_within(resolved, chosen->build->project))))
			continue;
		matches.count = is_exact ? 0 : matches.count;
		VEC_ADD(&matches, scope_relative(chosen->build, path));
		*file_id = *id;
		if (is_exact)
			break;
	}
	bool ok = matches.count == 1 ||
	          (matches.count ? err_set(err, "'%s' matches %zu files: %s", name, matches.count,
	                                   format_list(arena, &matches, CANDIDATES_SHOWN))
	                         : fail_to_find(chosen, name, err));
	VEC_RELEASE(&ids);
	VEC_RELEASE(&matches);
	path_resolver_release(&paths);
	return ok;
}

static int compare_lines(const void *a, const void *b)
{
	return compare_i64(((const struct rank_row *)a)->line->number,
	                   ((const struct rank_row *)b)->line->number);
}

bool annotation_make(struct annotation *annotation, const struct chosen_build *chosen,
                     struct rank_query query, struct err *err)
{
	struct chosen_build only = *chosen;
	*annotation = (struct annotation){0};
	query.kind = KIND_LINE;
	query.sort = SORT_SELF;
	if (!ranking_make(&annotation->ranking, chosen, &query, err))
		return false;
	annotation->path = store_name(chosen->store, chosen->arena, query.file_id);
	if (scope_excludes(&chosen->excludes, chosen->build, annotation->path))
		return err_set(err, "'%s' is left out by --exclude, so its lines have no costs",
		               scope_relative(chosen->build, annotation->path));
	annotation->short_path = scope_relative(chosen->build, annotation->path);
	/* A row has read it already. */
	const struct rank_row *row_read =
	        annotation->ranking.rows.count ? annotation->ranking.rows.items : NULL;
	annotation->source =
	        row_read && row_read->line->source
	                ? *row_read->line->source
	                : source_file_read(&(chosen_build_list){&only, 1, 0}, query.file_id);
	VEC_SORT(&annotation->ranking.rows, compare_lines);
	VEC_EACH(row, &annotation->ranking.rows)
		annotation->self_us += row->figures.self_us;
	caveats_about_lines(chosen, &annotation->ranking.rows, &annotation->notes);
	caveats_about_excludes(chosen, &annotation->notes);
	return true;
}

void annotation_release(struct annotation *annotation)
{
	ranking_release(&annotation->ranking);
	VEC_RELEASE(&annotation->notes);
}
