#include "prove/extern_trial.h"

#include "base/file.h"

#include <stdio.h>

void extern_trial_choose_keeper(const struct patch_plan *plan, struct extern_edit *edit)
{
	const struct include_map *map = &plan->includes->map;
	bool *is_unfit = mem_alloc(map->units.count, sizeof(*is_unfit));
	size_t advised = edit->keeper;
	for (size_t user = 0; user < map->units.count; user++) {
		bool *companions = edit->savings_us[user] > 0 || user == advised
		                           ? build_symbols_companions(&plan->symbols, user)
		                           : NULL;
		for (size_t i = 0; companions && i < map->units.count; i++)
			is_unfit[i] |= !companions[i];
		free(companions);
	}
	edit->is_planned = false;
	for (size_t step = 0; step < map->units.count && !edit->is_planned; step++) {
		size_t candidate = (advised + step) % map->units.count;
		const struct map_unit *unit = &map->units.items[candidate];
		const struct map_file *source = &map->files.items[unit->source];
		edit->is_planned = !is_unfit[candidate] && !source->is_frozen &&
		                   source->readers == 1 &&
		                   map_unit_has(unit, unit->has, edit->header);
		edit->keeper = edit->is_planned ? candidate : advised;
	}
	edit->why = edit->is_planned
	                    ? NULL
	                    : "no source that could define it is linked wherever it is used";
	edit->savings_us[advised] += edit->savings_us[edit->keeper];
	edit->savings_us[edit->keeper] = 0;
	free(is_unfit);
}

/* Returns what the unit saves. */
static int64_t try_unit(struct patch_plan *plan, struct extern_edit *edit, size_t unit, size_t slot,
                        struct extern_result *result)
{
	struct unit_check check;
	unit_check_open(&check, plan, unit, slot);
	struct fault fault = unit_check_update(&check);
	fault = fault.kind ? fault : equivalence_check_code(&check.equivalence);
	snprintf(result->why, sizeof(result->why), "%s", fault.kind ? fault.why : "");
	if (unit == edit->keeper) {
		object_add_definitions(&check.equivalence.object, &edit->provided);
		VEC_EACH(symbol, &check.equivalence.object.symbols)
			edit->has_hidden |=
			        symbol->is_duplicated &&
			        ELF64_ST_TYPE(symbol->entry->st_info) == STT_FUNC &&
			        ELF64_ST_VISIBILITY(symbol->entry->st_other) != STV_DEFAULT;
	}
	int64_t saved_us = unit_check_saving_us(&check);
	unit_check_close(&check);
	return saved_us;
}

void extern_trial_run(struct patch_plan *plan, struct extern_edit *edit, size_t slot,
                      const char *path, struct extern_result *result)
{
	struct include_map *map = &plan->includes->map;
	struct buf names = {0};
	size_t user = 0;
	double all_us = 0;
	VEC_EACH(line, &map->lines)
		include_map_plan(line, false);
	VEC_EACH(other, &plan->externs)
		other->is_deferred = other != edit;
	for (size_t i = 0; i < map->units.count; i++) {
		all_us += edit->savings_us[i];
		user = edit->savings_us[i] > edit->savings_us[user] ? i : user;
	}
	double saved_us = (double)try_unit(plan, edit, edit->keeper, slot, result);
	if (!*result->why)
		saved_us += (double)try_unit(plan, edit, user, slot, result) * all_us /
		            (edit->savings_us[user] + 1);
	if (!*result->why && saved_us < 2 * cuts_least_saving_us(map) + all_us / 4)
		snprintf(result->why, sizeof(result->why),
		         "it compiles, but saves too little when measured");
	VEC_EACH(name, &edit->provided.keys)
		buf_add(&names, name->bytes, name->length + 1);
	result->has_hidden = edit->has_hidden;
	result->is_done = file_write(path, names.data, names.length);
	buf_release(&names);
}

void extern_trial_take(struct patch_plan *plan, struct extern_edit *edit, const char *path,
                       const struct extern_result *result)
{
	struct buf names = {0};
	edit->is_planned = result->is_done && !*result->why && file_read(path, &names);
	edit->why = *result->why ? arena_text(plan->includes->arena, result->why) : NULL;
	edit->has_hidden = result->has_hidden;
	for (size_t at = 0; at < names.length; at += strlen(names.data + at) + 1)
		intern_text(&edit->provided, names.data + at);
	buf_release(&names);
}
