/*
 * Proves one unit, and changes the plan until it can. It runs in a forked helper, so what it learns
 * goes back as lessons.
 */
#pragma once

#include "prove/patch_plan.h"

enum {
	MOST_LESSONS = 64
};

struct lesson {
	size_t line;       /* of the map, unless it is an added one or an extern */
	uint32_t from, to; /* of an added one */
	size_t refused;    /* an extern + 1; or 0 */
	bool is_added, is_planned;
	char why[LONGEST_COMPLAINT + 1];
};

struct repair_result {
	struct proof proof; /* with no signature if there is none */
	bool is_hopeless;   /* nothing that it reads may be edited */
	char why[LONGEST_COMPLAINT + 1];
	size_t lesson_count;
	struct lesson lessons[MOST_LESSONS];
};

void repair_unit(struct patch_plan *plan, size_t unit, size_t slot, struct repair_result *result);
/* In the first process. */
void repair_take_lessons(struct patch_plan *plan, const struct repair_result *result);
/* Drops every edit to what the unit reads. */
void repair_give_up(struct patch_plan *plan, size_t unit, const char *why);
