#include "advice/trial.h"

#include "advice/files.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "profile/source_text.h"
#include "query/scope.h"

#include <stdlib.h>
#include <string.h>

/* So that a sample does not rest on one batch. */
enum {
	FEWEST_TRIALS = 2
};

static void add_trial(struct trials *trials, size_t first, size_t end)
{
	const struct compile_groups *compiles = trials->compiler->compiles;
	const struct advice *advice = trials->advice;
	const struct group *group =
	        &compiles->groups
	                 .items[compiles->units.items[advice->savings.items[first].unit].group];
	struct trial trial = {0};
	struct buf batch = {0};
	if (group->flags.obstacle) {
		trials->advice->measurement.why_not =
		        arena_format(compiles->arena, "a command with %s cannot be run elsewhere",
		                     group->flags.obstacle);
		return;
	}
	for (size_t i = first; i < end; i++) {
		const struct grouped_unit *unit =
		        &compiles->units.items[advice->savings.items[i].unit];
		trial.with = (struct compile){.unit = unit, .source = unit->facts.source};
		VEC_ADD(&trial.without, trial.with);
		trial.recorded_us += (double)unit->cpu_us;
		trial.predicted_us += advice->savings.items[i].us;
	}
	advice_add_batch(&batch, compiles, advice, first, end);
	trial.as_includes = arena_text(compiles->arena, batch.data);
	VEC_ADD(&trials->list, trial);
	buf_release(&batch);
}

static size_t trial_end(const struct trials *trials, size_t first)
{
	return trials->advice->kind == ADVICE_UNITY
	               ? advice_batch_end(trials->compiler->compiles, trials->advice, first)
	               : first + 1;
}

/* Evenly spaced, so that each group has its part. */
static void choose_sample(struct trials *trials)
{
	size_t units = trials->advice->savings.count;
	size_t count = 0;
	for (size_t first = 0; first < units; first = trial_end(trials, first))
		count++;
	size_t wanted =
	        !trials->sample || trials->sample >= units
	                ? count
	                : (size_t)max_i64((int64_t)(trials->sample * count / units), FEWEST_TRIALS);
	for (size_t first = 0, index = 0; first < units; first = trial_end(trials, first), index++)
		if ((2 * index * wanted + count) / (2 * count) !=
		    (2 * (index + 1) * wanted + count) / (2 * count))
			add_trial(trials, first, trial_end(trials, first));
}

/* Returns the header that -include is to name. If it cannot be built, each trial will say why. */
static const char *build_pch(struct trials *trials, const struct grouped_unit *unit,
                             struct err *err)
{
	const struct compile_groups *compiles = trials->compiler->compiles;
	const struct group *group = &compiles->groups.items[unit->group];
	const struct precompiled *precompiled = trials->advice->precompiled.items;
	struct buf text = {0};
	const char *complaint;
	while (precompiled->group != unit->group)
		precompiled++;
	advice_add_pch(&text, precompiled);
	const char *header = scratch_write(trials->compiler, "pch.h", text.data, err);
	buf_release(&text);
	if (!header)
		return NULL;
	struct compile compile = {unit,
	                          header,
	                          group->is_cxx ? "c++-header" : "c-header",
	                          arena_format(compiles->arena, "%s%s", header,
	                                       group->family->pch_model->pch_extension),
	                          {group->family->pch_model->pch_flag},
	                          NULL};
	trials->one_off_us +=
	        (double)max_i64(scratch_run(trials->compiler, &compile, &complaint), 0);
	trials->predicted_one_off_us += precompiled->building_us;
	return header;
}

static bool apply_pch(struct trials *trials, struct err *err)
{
	const char *header = NULL;
	VEC_EACH(trial, &trials->list) {
		if ((!header || trial[-1].with.unit->group != trial->with.unit->group) &&
		    !(header = build_pch(trials, trial->with.unit, err)))
			return false;
		trial->with.first_flags[0] = "-include";
		trial->with.first_flags[1] = header;
	}
	return true;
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
		if (scope_is_project_file(compiles->build->root, path) ||
		    !scope_is_toolchain_file(path))
			symlink_tree_choose(tree, path_parent(compiles->arena, path));
	}
	VEC_RELEASE(&includes);
}

/* Both sides go through a tree of links, so that they differ in the edit alone. */
static bool apply_edit(struct trials *trials, struct err *err)
{
	const struct compile_groups *compiles = trials->compiler->compiles;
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
			choose_folders(tree, compiles, trial->with.unit, &seen);
			(side ? &trial->with : trial->without.items)->tree = tree;
		}
		id_map_release(&seen);
		if (!symlink_tree_create(tree, err) ||
		    !symlink_tree_replace(tree, advice->file, side ? edited : text, err))
			return false;
	}
	return true;
}

/* Function bodies wait for the end of the unit, so a declaration there comes in time. */
static bool apply_extern_template(struct trials *trials, struct err *err)
{
	const struct compile_groups *compiles = trials->compiler->compiles;
	const struct advice *advice = trials->advice;
	const struct grouped_unit *keeper = &compiles->units.items[advice->keeper];
	struct cpu_result results[2];
	VEC_EACH(trial, &trials->list)
		if (!(trial->with.source =
		              scratch_write(trials->compiler, "extern.cpp",
		                            arena_format(compiles->arena, "%sextern template %s;\n",
		                                         trial->as_includes, advice->instantiation),
		                            err)))
			return false;
	const char *definition =
	        scratch_write(trials->compiler, "definition.cpp",
	                      arena_format(compiles->arena, "#include \"%s\"\ntemplate %s;\n",
	                                   keeper->facts.source, advice->instantiation),
	                      err);
	if (!definition || !trials->list.count)
		return definition;
	scratch_run_pair(trials->compiler, &(struct compile){.unit = keeper, .source = definition},
	                 &(struct compile){.unit = keeper, .source = keeper->facts.source}, 1,
	                 results);
	if (results[1].cpu_us >= 0 && results[0].cpu_us < 0) {
		VEC_ADD(&trials->advice->measurement.broken, keeper->facts.source);
		VEC_ADD(&trials->advice->measurement.errors, results[0].complaint);
	}
	trials->one_off_us = results[1].cpu_us < 0
	                             ? 0
	                             : (double)max_i64(results[0].cpu_us - results[1].cpu_us, 0);
	return true;
}

bool trials_prepare(struct trials *trials, struct err *err)
{
	enum advice_kind kind = trials->advice->kind;
	if (kind == ADVICE_SPLIT || kind == ADVICE_SCHEDULE) {
		trials->advice->measurement.why_not =
		        "it takes a whole build; make the change, and compare with `btprof diff`";
		return true;
	}
	choose_sample(trials);
	if (kind == ADVICE_PCH)
		return apply_pch(trials, err);
	if (kind == ADVICE_INCLUDE)
		return apply_edit(trials, err);
	if (kind == ADVICE_EXTERN_TEMPLATE)
		return apply_extern_template(trials, err);
	VEC_EACH(trial, &trials->list)
		if (!(trial->with.source =
		              scratch_write(trials->compiler, "unity", trial->as_includes, err)))
			return false;
	return true;
}

void trials_release(struct trials *trials)
{
	VEC_EACH(trial, &trials->list)
		VEC_RELEASE(&trial->without);
	VEC_RELEASE(&trials->list);
	symlink_tree_release(&trials->trees[0]);
	symlink_tree_release(&trials->trees[1]);
}
