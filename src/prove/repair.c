#include "prove/repair.h"

#include "base/text.h"
#include "toolchain/messages.h"

#include <stdio.h>

enum {
	MOST_FAULTS = 12
};

static bool find_file(const struct include_map *map, const char *path, uint32_t *index)
{
	for (*index = 0; path && *index < map->files.count; ++*index)
		if (text_equal(map->files.items[*index].path, path))
			return true;
	return false;
}

static bool learn_from_words(struct unit_check *check, const struct fault *fault, uint32_t file)
{
	struct include_plan *includes = check->plan->includes;
	text_list words = {0};
	uint32_t lost;
	bool has_learnt = find_file(&includes->map, fault->lost, &lost) &&
	                  include_plan_provide_file(includes, file, lost, fault->why);
	if (fault->kind == FAULT_ERROR || fault->kind == FAULT_WARNING)
		messages_quoted_words(includes->arena, fault->why, &words);
	VEC_EACH(word, &words)
		has_learnt =
		        has_learnt || include_plan_provide_word(includes, file, *word, fault->why);
	VEC_RELEASE(&words);
	return has_learnt;
}

static bool persists(struct unit_check *check, const struct fault *fault)
{
	cuts_settle(check->plan->includes);
	return unit_check_update(check).kind || equivalence_has_fault(&check->equivalence, fault);
}

static bool blame_extern(struct unit_check *check, const struct fault *fault)
{
	VEC_EACH(edit, &check->plan->externs) {
		if (!extern_edit_affects(edit, &check->plan->includes->map, check->unit))
			continue;
		edit->is_planned = false;
		if (!persists(check, fault)) {
			edit->why = fault->why;
			return true;
		}
		edit->is_planned = true;
	}
	return false;
}

static void list_cuts(const struct include_map *map, size_t unit, index_list *cuts)
{
	const struct map_unit *reader = &map->units.items[unit];
	for (uint32_t i = 0; i < map->lines.count; i++) {
		const struct map_line *line = &map->lines.items[i];
		if (!line->is_added && !line->is_on &&
		    map_unit_has(reader, reader->has, line->from))
			VEC_ADD(cuts, i);
	}
}

/* The last of the fewest cuts that must be put back. With all of them back, nothing is edited. */
static uint32_t bisect(struct unit_check *check, const struct fault *fault, const index_list *cuts)
{
	struct map_line *lines = check->plan->includes->map.lines.items;
	size_t too_few = 0;
	size_t enough = cuts->count;
	while (enough - too_few > 1) {
		size_t middle = too_few + (enough - too_few) / 2;
		for (size_t i = 0; i < cuts->count; i++)
			lines[cuts->items[i]].is_deferred = i < middle;
		*(persists(check, fault) ? &too_few : &enough) = middle;
	}
	VEC_EACH(cut, cuts)
		lines[*cut].is_deferred = false;
	cuts_settle(check->plan->includes);
	return cuts->items[enough - 1];
}

/* Code that differs is never mended by moving an #include: other units may differ unseen. */
static void push_down_or_restore(struct unit_check *check, const struct fault *fault, uint32_t cut,
                                 uint32_t file)
{
	struct include_plan *includes = check->plan->includes;
	struct map_line culprit = includes->map.lines.items[cut];
	struct map_line *added = fault->kind == FAULT_ERROR && culprit.from != file
	                                 ? include_plan_add(includes, file, culprit.to)
	                                 : NULL;
	includes->map.lines.items[cut].why = fault->why;
	if (added) {
		added->is_wanted = true;
		if (!persists(check, fault))
			return;
		added->is_planned = added->is_wanted = false;
	}
	include_map_plan(&includes->map.lines.items[cut], false);
}

/* False if no edit is to blame. */
static bool learn(struct unit_check *check, const struct fault *fault)
{
	const struct include_map *map = &check->plan->includes->map;
	uint32_t source = map->units.items[check->unit].source;
	uint32_t file;
	index_list cuts = {0};
	if (!find_file(map, fault->file, &file))
		file = source;
	if (learn_from_words(check, fault, file) ||
	    (file != source && learn_from_words(check, fault, source)) ||
	    blame_extern(check, fault))
		return true;
	list_cuts(map, check->unit, &cuts);
	bool has_cuts = cuts.count;
	if (has_cuts)
		push_down_or_restore(check, fault, bisect(check, fault, &cuts), file);
	VEC_RELEASE(&cuts);
	return has_cuts;
}

static struct fault prove(struct unit_check *check, struct proof *proof)
{
	const struct proof *earlier = &check->plan->units.items[check->unit].proof;
	struct equivalence *equivalence = &check->equivalence;
	cuts_settle(check->plan->includes);
	struct fault fault = unit_check_update(check);
	if (fault.kind || !check->signature || (fault = equivalence_check_text(equivalence)).kind)
		return fault;
	/* The same text makes the same code. */
	int64_t saved_us = equivalence->changed_hash == earlier->text_hash ? earlier->saved_us : 0;
	if (equivalence->changed_hash != equivalence->original_hash &&
	    equivalence->changed_hash != earlier->text_hash) {
		fault = equivalence_check_code(equivalence);
		saved_us = unit_check_saving_us(check);
	}
	if (!fault.kind)
		*proof = (struct proof){check->signature, equivalence->changed_hash, saved_us};
	return fault;
}

static void add_lesson(struct repair_result *result, struct lesson lesson, const char *why)
{
	snprintf(lesson.why, sizeof(lesson.why), "%s", why ? why : "");
	if (result->lesson_count < MOST_LESSONS)
		result->lessons[result->lesson_count++] = lesson;
}

static void list_lessons(const struct patch_plan *plan, const struct map_line *before, size_t count,
                         struct repair_result *result)
{
	const struct include_map *map = &plan->includes->map;
	for (size_t i = 0; i < map->lines.count; i++) {
		const struct map_line *line = &map->lines.items[i];
		struct map_line old = i < count ? before[i] : (struct map_line){0};
		if (line->is_planned != old.is_planned || line->is_wanted != old.is_wanted ||
		    line->why != old.why)
			add_lesson(result,
			           (struct lesson){i, line->from, line->to,
			                           .is_added = line->is_added,
			                           .is_planned = line->is_planned},
			           line->why);
	}
	VEC_EACH(edit, &plan->externs)
		if (edit->why)
			add_lesson(result,
			           (struct lesson){.refused = (size_t)(edit - plan->externs.items) +
			                                      1},
			           edit->why);
}

void repair_unit(struct patch_plan *plan, size_t unit, size_t slot, struct repair_result *result)
{
	const struct include_map *map = &plan->includes->map;
	size_t count = map->lines.count;
	const struct map_line *before =
	        count ? arena_copy_of(plan->includes->arena, map->lines.items,
	                              count * sizeof(*before))
	              : NULL;
	struct unit_check check;
	struct fault fault;
	VEC_EACH(edit, &plan->externs)
		edit->why = NULL;
	unit_check_open(&check, plan, unit, slot);
	for (int faults = 0; faults < MOST_FAULTS && (fault = prove(&check, &result->proof)).kind;
	     faults++) {
		if (fault.kind == FAULT_SETUP || !learn(&check, &fault)) {
			result->is_hopeless = true;
			break;
		}
	}
	snprintf(result->why, sizeof(result->why), "%s", fault.kind ? fault.why : "");
	list_lessons(plan, before, count, result);
	unit_check_close(&check);
}

void repair_take_lessons(struct patch_plan *plan, const struct repair_result *result)
{
	struct include_plan *includes = plan->includes;
	for (const struct lesson *lesson = result->lessons;
	     lesson < result->lessons + result->lesson_count; lesson++) {
		const char *why = *lesson->why ? arena_text(includes->arena, lesson->why) : NULL;
		if (lesson->refused) {
			plan->externs.items[lesson->refused - 1].is_planned = false;
			plan->externs.items[lesson->refused - 1].why = why;
		} else if (!lesson->is_added) {
			includes->map.lines.items[lesson->line].is_planned &= lesson->is_planned;
			includes->map.lines.items[lesson->line].why = why;
		} else if (lesson->is_planned) {
			struct map_line *added =
			        include_plan_add(includes, lesson->from, lesson->to);
			if (added)
				added->is_wanted = true;
		}
	}
}

void repair_give_up(struct patch_plan *plan, size_t unit, const char *why)
{
	struct include_map *map = &plan->includes->map;
	const struct map_unit *reader = &map->units.items[unit];
	VEC_EACH(line, &map->lines) {
		if (!line->is_planned || !map_unit_has(reader, reader->has, line->from))
			continue;
		include_map_plan(line, false);
		line->why = line->is_added ? NULL : why;
	}
	VEC_EACH(edit, &plan->externs) {
		edit->is_deferred = false;
		if (extern_edit_affects(edit, map, unit)) {
			edit->is_planned = false;
			edit->why = why;
		}
	}
}
