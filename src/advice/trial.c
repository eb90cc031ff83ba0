#include "advice/trial.h"

#include "advice/files.h"

/* So that a sample does not rest on one batch. */
enum {
	FEWEST_TRIALS = 2
};

static void add_trial(struct trials *trials, size_t first, size_t end)
{
	const struct compile_groups *compiles = trials->compiles;
	const struct advice *advice = trials->advice;
	const struct group *group =
	        &compiles->groups
	                 .items[compiles->units.items[advice->savings.items[first].unit].group];
	struct trial trial = {.first_saving = first};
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
		trial.unit = unit;
		trial.with = compile_groups_command(compiles, unit);
		VEC_ADD(&trial.without, trial.with);
		trial.recorded_us += (double)unit->cpu_us;
		trial.predicted_us += advice->savings.items[i].us;
	}
	advice_add_batch(&batch, compiles, advice, first, end, NULL);
	trial.as_includes = arena_text(compiles->arena, batch.data);
	VEC_ADD(&trials->list, trial);
	buf_release(&batch);
}

static size_t trial_end(const struct trials *trials, size_t first)
{
	return trials->advice->kind->merges_batches
	               ? advice_batch_end(trials->compiles, trials->advice, first)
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

bool trials_prepare(struct trials *trials, struct err *err)
{
	struct advice *advice = trials->advice;
	if (!advice->kind->apply || (advice->kind->changes_source && !advice->line_edits.count)) {
		advice->measurement.why_not = advice->kind->changes_source
		                                      ? "it takes a person to make this change; "
		                                        "then compare with `btprof diff`"
		                                      : "it takes a whole build; make the change, "
		                                        "and compare with `btprof diff`";
		return true;
	}
	choose_sample(trials);
	return advice->kind->apply(trials, err);
}

void trials_add_provider(struct trials *trials, const struct grouped_unit *unit)
{
	struct trial trial = {.with = compile_groups_command(trials->compiles, unit),
	                      .rules = {.may_grow = true, .may_refer = true},
	                      .unit = unit,
	                      .is_provider = true};
	VEC_ADD(&trial.without, trial.with);
	VEC_ADD(&trials->list, trial);
	memmove(trials->list.items + 1, trials->list.items,
	        (trials->list.count - 1) * sizeof(trial));
	trials->list.items[0] = trial;
}

/* Both sides go through a tree of links, so that they differ in the edits alone. */
bool trials_edit_lines(struct trials *trials, struct err *err)
{
	text_list folders = {0};
	VEC_EACH(trial, &trials->list) {
		VEC_ADD(&folders, trial->unit->folder);
		VEC_ADD(&folders, path_parent(trials->compiles->arena, trial->unit->facts.source));
		trial->without.items->tree = &trials->trees[0].links;
		trial->with.tree = &trials->trees[1].links;
	}
	bool ok = edited_tree_create(&trials->trees[0], trials->compiler, trials->map, &folders,
	                             err) &&
	          edited_tree_create(&trials->trees[1], trials->compiler, trials->map, &folders,
	                             err) &&
	          edited_tree_write(&trials->trees[1], &trials->advice->line_edits, err);
	VEC_RELEASE(&folders);
	return ok;
}

void trials_release(struct trials *trials)
{
	VEC_EACH(trial, &trials->list)
		VEC_RELEASE(&trial->without);
	VEC_RELEASE(&trials->list);
	edited_tree_release(&trials->trees[0]);
	edited_tree_release(&trials->trees[1]);
}
