#include "advice/frozen_files.h"

#include "base/file.h"
#include "base/text.h"
#include "os/launch_capture.h"
#include "query/scope.h"
#include "store/steps.h"
#include "toolchain/languages.h"

/* Those that git tracks or would add: so none that are ignored, and none of a submodule. */
static bool list_git_files(struct interner *paths, struct arena *arena, const char *root)
{
	static const char *const words[] = {
	        "git",      "-c",       "core.fsmonitor=false", "ls-files", "-z",
	        "--cached", "--others", "--exclude-standard"};
	struct launch launch;
	struct captured list;
	struct err ignored;
	launch_init(&launch, words[0], words, COUNT_OF(words));
	launch.directory = root;
	bool ok = launch_capture(&launch, &list, &ignored) && outcome_succeeded(&list.outcome);
	for (size_t at = 0; at < list.out.length; at += strlen(list.out.data + at) + 1)
		intern_text(paths, path_join(arena, root, list.out.data + at));
	launch_release(&launch);
	captured_release(&list);
	return ok && intern_count(paths);
}

static bool is_in_build_folder(struct arena *arena, const char *root, const char *path)
{
	for (path = path_parent(arena, path); strlen(path) > strlen(root);
	     path = path_parent(arena, path))
		if (file_exists(path_join(arena, path, "CMakeCache.txt")) ||
		    file_exists(path_join(arena, path, "build.ninja")))
			return true;
	return false;
}

static void freeze_foreign(struct include_map *map, const struct compile_groups *compiles,
                           const struct chosen_build *chosen, const char *root,
                           text_list *uncompiled)
{
	struct arena arena = {0};
	struct interner in_git = {0};
	struct interner generated = {0};
	struct interner read = {0};
	text_list outputs = {0};
	bool has_git = chosen->build->is_own && list_git_files(&in_git, &arena, root);
	store_list_generated(chosen->store, &arena, chosen->build->id, &outputs);
	VEC_EACH(path, &outputs)
		intern_text(&generated, *path);
	VEC_EACH(file, &map->files) {
		intern_text(&read, file->path);
		file->is_frozen = !file->text || file->is_umbrella || file->layout.numbers_lines ||
		                  (has_git && !intern_find_text(&in_git, file->path)) ||
		                  intern_find_text(&generated, file->path) ||
		                  scope_excludes(&chosen->excludes, chosen->build, file->path) ||
		                  !text_equal(path_real(&arena, file->path), file->path) ||
		                  is_in_build_folder(&arena, root, file->path);
	}
	VEC_EACH(unit, &compiles->others)
		intern_text(&read, unit->source);
	VEC_EACH(path, &in_git.keys)
		if (language_is_c_source(path->bytes) && !intern_find_text(&read, path->bytes) &&
		    !is_in_build_folder(&arena, root, path->bytes))
			VEC_ADD(uncompiled, arena_text(chosen->arena, path->bytes));
	VEC_RELEASE(&outputs);
	intern_release(&in_git);
	intern_release(&generated);
	intern_release(&read);
	arena_release(&arena);
}

static void freeze(struct include_map *map, int64_t name_id)
{
	struct map_file *file = MAP_FIND_ID(&map->files, name_id);
	if (file)
		file->is_frozen = true;
}

/* For a unit that cannot be compiled again. False if what it read is not known. */
static bool freeze_files_of(struct include_map *map, const struct compile_groups *compiles,
                            const struct unit_facts *unit)
{
	stored_include_list includes = {0};
	struct arena arena = {0};
	store_list_includes(compiles->store, unit->id, &includes);
	freeze(map, unit->source_id);
	VEC_EACH(include, &includes)
		freeze(map, include->included_id);
	const char *text = includes.count ? NULL : file_text(&arena, unit->source);
	bool is_known = !text || !source_layout_of(&arena, text).includes.count;
	VEC_RELEASE(&includes);
	arena_release(&arena);
	return is_known;
}

/* Returns the source of one whose files are not known, or NULL. */
static const char *freeze_unprovable(struct include_map *map, const struct compile_groups *compiles)
{
	const char *unknown = NULL;
	VEC_EACH(unit, &compiles->others)
		if (!freeze_files_of(map, compiles, unit))
			unknown = unit->source;
	VEC_EACH(unit, &compiles->units) {
		const struct compile_flags *flags = &compiles->groups.items[unit->group].flags;
		if ((flags->obstacle || flags->has_pch || unit->facts.detail <= DETAIL_REPORT) &&
		    !freeze_files_of(map, compiles, &unit->facts))
			unknown = unit->facts.source;
	}
	return unknown;
}

/* One of the project's that was linked but not compiled, as in a partial build; or NULL. */
static const char *find_older_object(const struct compile_groups *compiles, const char *root)
{
	struct interner written = {0};
	file_record_list inputs = {0};
	const char *older = NULL;
	if (!compiles->timeline)
		return NULL;
	VEC_EACH(step, &compiles->timeline->occupancy.steps) {
		intern_text(&written, step->output);
		if (step->kind != STEP_COMPILE)
			store_list_inputs(compiles->store, compiles->arena, step->id, &inputs);
	}
	VEC_EACH(unit, &compiles->units)
		intern_text(&written, unit->facts.output);
	VEC_EACH(input, &inputs)
		if (text_ends(input->path, ".o") && own_files_has(root, input->path) &&
		    !intern_find_text(&written, input->path))
			older = input->path;
	intern_release(&written);
	VEC_RELEASE(&inputs);
	return older;
}

const char *frozen_files_mark(struct include_map *map, const struct compile_groups *compiles,
                              const struct chosen_build *chosen, const char *root,
                              text_list *uncompiled)
{
	freeze_foreign(map, compiles, chosen, root, uncompiled);
	const char *unknown = freeze_unprovable(map, compiles);
	const char *older = unknown ? NULL : find_older_object(compiles, root);
	VEC_EACH(file, &map->files)
		file->is_frozen |= (unknown || older) && !file->is_source;
	return unknown ? arena_format(chosen->arena, "what %s includes was not recorded",
	                              scope_relative(chosen->build, unknown))
	       : older ? arena_format(chosen->arena,
	                              "%s was linked, but not compiled in this build",
	                              scope_relative(chosen->build, older))
	               : NULL;
}
