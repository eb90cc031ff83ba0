/* An #include that alone brings files in, and a header that is read again for want of a guard. */
#include "advice/advisers.h"

#include "advice/dominators.h"
#include "advice/trial.h"
#include "base/file.h"
#include "base/format.h"
#include "base/path.h"
#include "base/text.h"
#include "profile/source_text.h"
#include "query/scope.h"
#include "toolchain/system_folders.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A header that uses more of an include's names than this is built around it. */
enum {
	MOST_NAMES_TO_MOVE = 2,
	MOST_INSPECTED = 200,
	MOST_ADVISED = 20
};

struct candidate {
	int64_t includer_id, included_id, line; /* with no includer: a header that is read again */
	VEC(struct saving) savings;
	double us, most_us;
	size_t costliest_unit;
};

struct include_state {
	MAP(struct candidate) candidates;
	MAP(const char *) paths; /* by name id */
};

static const char *path_of(struct include_state *state, struct adviser *adviser, int64_t name_id)
{
	const char **path = MAP_AT_ID(&state->paths, name_id);
	return *path ? *path : (*path = adviser_name(adviser, name_id));
}

static bool is_project(struct include_state *state, struct adviser *adviser, int64_t name_id)
{
	return own_files_has(adviser->compiles.build->root, path_of(state, adviser, name_id));
}

static void add_candidate(struct include_state *state, struct candidate found, size_t unit,
                          double us)
{
	const int64_t key[] = {found.includer_id, found.included_id, found.line};
	struct candidate *candidate = MAP_AT(&state->candidates, key, sizeof(key));
	if (state->candidates.is_new)
		*candidate = found;
	VEC_ADD(&candidate->savings, (struct saving){unit, us});
	candidate->us += us;
	if (us > candidate->most_us) {
		candidate->most_us = us;
		candidate->costliest_unit = unit;
	}
}

static void observe(void *context, struct adviser *adviser, const struct unit_work *work)
{
	struct include_state *state = context;
	struct dominators dominators;
	const struct read_file *files = work->files.items;
	if (!adviser->compiles.build->has_graphs)
		return;
	dominators_find(&dominators, work);
	/* A source that is included is there for what it defines, though nothing may name that. */
	VEC_EACH(edge, &work->edges)
		if (edge->line && dominators.entries[edge->to] == 1 &&
		    dominators.parent[edge->to] == edge->from &&
		    dominators.below_us[edge->to] > 0 &&
		    is_project(state, adviser, files[edge->from].name_id) &&
		    !language_is_c_source(path_of(state, adviser, files[edge->to].name_id)))
			add_candidate(state,
			              (struct candidate){.includer_id = files[edge->from].name_id,
			                                 .included_id = files[edge->to].name_id,
			                                 .line = edge->line},
			              work->unit, dominators.below_us[edge->to]);
	for (size_t i = 1; i < work->files.count; i++)
		if (dominators.entries[i] > 1 && files[i].self_us > 0 &&
		    is_project(state, adviser, files[i].name_id))
			add_candidate(state, (struct candidate){.included_id = files[i].name_id},
			              work->unit,
			              files[i].self_us * (1 - 1.0 / dominators.entries[i]));
	dominators_release(&dominators);
}

/* Marks what `from` includes, however deeply, without entering `avoided`. The caller frees. */
static bool *find_reachable(const struct unit_work *work, uint32_t from, uint32_t avoided)
{
	bool *reached = mem_alloc(work->files.count, sizeof(*reached));
	reached[from] = true;
	for (bool grew = true; grew;) {
		grew = false;
		VEC_EACH(edge, &work->edges)
			if (reached[edge->from] && !reached[edge->to] && edge->to != avoided)
				grew = reached[edge->to] = true;
	}
	return reached;
}

/* Fills in the files that would go, and adds the names that the includer could no longer count on.
 */
static void inspect_files(struct adviser *adviser, const struct candidate *candidate,
                          struct advice *advice, struct interner *declared)
{
	struct unit_work work;
	struct dominators dominators;
	struct arena scratch = {0};
	struct err ignored;
	unit_work_load(&work, &adviser->compiles, candidate->costliest_unit, &ignored);
	dominators_find(&dominators, &work);
	uint32_t included = (uint32_t)id_map_get(&work.files.ids, candidate->included_id) - 1;
	uint32_t includer = (uint32_t)id_map_get(&work.files.ids, candidate->includer_id) - 1;
	bool *through_it = find_reachable(&work, included, includer);
	bool *without_it = find_reachable(&work, includer, included);
	for (uint32_t i = 1; i < work.files.count; i++) {
		if (!through_it[i] || without_it[i])
			continue;
		const int64_t *name_id = &work.files.items[i].name_id;
		const char *text = compile_groups_read(
		        &adviser->compiles, &scratch,
		        store_name(adviser->compiles.store, &scratch, *name_id));
		source_declared_names(text ? text : "", declared);
		if (dominators_has(&dominators, included, i))
			intern_bytes(&advice->files, name_id, sizeof(*name_id));
		arena_reset(&scratch);
	}
	free(through_it);
	free(without_it);
	dominators_release(&dominators);
	unit_work_release(&work);
	arena_release(&scratch);
}

/* The standard library defines `basic_ostream` in one file, and calls it `ostream` in another. */
static void find_uses(struct arena *arena, const char *text, const struct interner *declared,
                      text_list *used)
{
	struct interner found = {0};
	struct buf general = {0};
	for (struct source_word word = source_start(text, true); source_next_word(&word);) {
		bool is_member = word.at > text && strchr(".>", word.at[-1]);
		bool is_qualified = word.at > text && word.at[-1] == ':';
		buf_truncate(&general, 0);
		buf_format(&general, "basic_%.*s", (int)word.length, word.at);
		if (!is_member &&
		    (intern_find(declared, word.at, word.length) ||
		     (is_qualified && intern_find_text(declared, general.data))) &&
		    intern_add(&found, word.at, word.length))
			VEC_ADD(used, arena_format(arena, "`%.*s`", (int)word.length, word.at));
	}
	intern_release(&found);
	buf_release(&general);
}

static bool describe_include(struct adviser *adviser, const struct candidate *candidate,
                             struct advice *advice, const char *text)
{
	struct arena *arena = adviser->compiles.arena;
	struct interner declared = {0};
	text_list used = {0};
	const char *shown = advice_path(adviser, advice->file);
	const char *spelling = adviser_spelling(adviser, advice->file, candidate->line,
	                                        adviser_name(adviser, candidate->included_id));
	bool is_source = adviser->compiles.units.items[candidate->costliest_unit].facts.source_id ==
	                 candidate->includer_id;
	inspect_files(adviser, candidate, advice, &declared);
	find_uses(arena, text ? text : "", &declared, &used);
	advice->name =
	        arena_format(arena, "%s:%" PRId64 " %s", advice->file, candidate->line, spelling);
	advice->action =
	        arena_format(arena, "%s #include %s %s %s:%" PRId64, used.count ? "Move" : "Drop",
	                     spelling, used.count ? "out of" : "from", shown, candidate->line);
	adviser_say(adviser, &advice->evidence, "Nothing else brings in %s that %s parse%s.",
	            format_count(arena, intern_count(&advice->files), "file"),
	            format_count(arena, (int64_t)candidate->savings.count, "TU"),
	            candidate->savings.count == 1 ? "s" : "");
	if (used.count)
		adviser_say(adviser, &advice->evidence,
		            "%s uses %s from there: declare that ahead, or move the code that "
		            "needs it to a source file.",
		            path_base(shown), format_list(arena, &used, MOST_NAMES_TO_MOVE));
	else if (text)
		adviser_say(adviser, &advice->evidence, "%s seems to use nothing from there.",
		            path_base(shown));
	if (!is_source)
		VEC_ADD(&advice->evidence, "The saving is an upper bound: a TU that relies on it "
		                           "needs the #include itself.");
	adviser_say(adviser, &advice->edits, "%s:%" PRId64 ": delete  #include %s", shown,
	            candidate->line, spelling);
	bool is_needless = used.count <= (is_source ? 0 : MOST_NAMES_TO_MOVE);
	VEC_RELEASE(&used);
	intern_release(&declared);
	return is_needless;
}

static bool describe_guard(struct adviser *adviser, const struct candidate *candidate,
                           struct advice *advice, const char *text)
{
	struct arena *arena = adviser->compiles.arena;
	const char *shown = advice_path(adviser, advice->file);
	/* Tables for X macros are meant to be read again. */
	if (!text || source_has_guard(text) ||
	    text_among(path_extension(advice->file), ".def .inc .x .tbl .inl"))
		return false;
	intern_bytes(&advice->files, &candidate->included_id, sizeof(int64_t));
	advice->name = advice->file;
	advice->action = arena_format(arena, "Give %s an include guard", shown);
	adviser_say(adviser, &advice->evidence, "It has none, and is parsed more than once in %s.",
	            format_count(arena, (int64_t)candidate->savings.count, "TU"));
	adviser_say(adviser, &advice->edits, "%s:1: insert  #pragma once", shown);
	return true;
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left;
	const struct candidate *b = right;
	return (a->us < b->us) - (a->us > b->us);
}

static void conclude(void *context, struct adviser *adviser)
{
	struct include_state *state = context;
	size_t last_row = adviser->rows.count + MOST_ADVISED;
	size_t inspected = 0;
	VEC_SORT(&state->candidates, compare_candidates);
	VEC_EACH(candidate, &state->candidates) {
		if (candidate->us < adviser_least_saving(adviser) || inspected >= MOST_INSPECTED ||
		    adviser->rows.count == last_row)
			break;
		struct arena scratch = {0};
		struct advice advice = {
		        .line = candidate->line,
		        .file = adviser_name(adviser, candidate->line ? candidate->includer_id
		                                                      : candidate->included_id)};
		const char *text = compile_groups_read(&adviser->compiles, &scratch, advice.file);
		inspected += candidate->line != 0;
		if ((candidate->line ? describe_include : describe_guard)(adviser, candidate,
		                                                          &advice, text))
			VEC_EACH(saving, &candidate->savings)
				VEC_ADD(&advice.savings, *saving);
		adviser_add(adviser, &advice);
		arena_release(&scratch);
	}
	VEC_EACH(candidate, &state->candidates)
		VEC_RELEASE(&candidate->savings);
	MAP_RELEASE(&state->candidates);
	MAP_RELEASE(&state->paths);
}

static void choose_folders(struct symlink_tree *tree, const struct compile_groups *compiles,
                           const struct grouped_unit *unit, struct id_map *seen)
{
	stored_include_list includes = {0};
	symlink_tree_choose(tree, unit->folder);
	symlink_tree_choose(tree, path_parent(compiles->arena, unit->facts.source));
	store_list_includes(compiles->store, unit->facts.id, &includes);
	VEC_EACH(include, &includes) {
		if ((*id_map_at(seen, include->included_id))++)
			continue;
		const char *path =
		        store_name(compiles->store, compiles->arena, include->included_id);
		if (own_files_has(compiles->build->root, path) || !system_is_toolchain_file(path))
			symlink_tree_choose(tree, path_parent(compiles->arena, path));
	}
	VEC_RELEASE(&includes);
}

/* Both sides go through a tree of links, so that they differ in the edit alone. */
static bool apply(struct trials *trials, struct err *err)
{
	const struct compile_groups *compiles = trials->compiles;
	const struct advice *advice = trials->advice;
	const char *text = file_text(compiles->arena, advice->file);
	const char *line = text ? source_line(text, advice->line) : NULL;
	if (!text || (advice->line && !line))
		return err_set(err, "cannot read '%s'", advice->file);
	const char *edited = line ? arena_format(compiles->arena, "%.*s%s", (int)(line - text),
	                                         text, line + strcspn(line, "\n"))
	                          : arena_format(compiles->arena, "#pragma once\n%s", text);
	for (size_t side = 0; side < COUNT_OF(trials->trees); side++) {
		struct id_map seen = {0};
		struct symlink_tree *tree = &trials->trees[side];
		symlink_tree_init(tree, compiles->arena, scratch_path(trials->compiler, "tree"));
		symlink_tree_choose(tree, path_parent(compiles->arena, advice->file));
		VEC_EACH(trial, &trials->list) {
			choose_folders(tree, compiles, trial->unit, &seen);
			(side ? &trial->with : trial->without.items)->tree = tree;
		}
		id_map_release(&seen);
		if (!symlink_tree_create(tree, err) ||
		    !symlink_tree_replace(tree, advice->file, side ? edited : text, err))
			return false;
	}
	return true;
}

const struct advice_kind include_advice = {.name = "include",
                                           .remedy = "dropping one #include",
                                           .state_size = sizeof(struct include_state),
                                           .observe = observe,
                                           .conclude = conclude,
                                           .apply = apply};
