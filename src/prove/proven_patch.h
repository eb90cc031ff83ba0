/* A patch that has been proven, with what each of its lines saves; and the lines that were refused.
 */
#pragma once

#include "prove/patch_plan.h"

enum patch_row_kind {
	ROW_DROP_INCLUDE,
	ROW_ADD_INCLUDE,
	ROW_EXTERN_TEMPLATE,
	ROW_INSTANTIATION,
	ROW_KIND_COUNT
};

struct patch_row {
	enum patch_row_kind kind;
	const char *file, *text;
	int64_t line;
	/* Its part of the patch's savings, which are divided in each unit by what was predicted. */
	int64_t predicted_us, measured_us;
	const char *why; /* it was refused */
};
typedef VEC(struct patch_row) patch_row_list;

/* Zeroed, it changes nothing. */
struct proven_patch {
	edit_list edits;
	patch_row_list rows;
	size_t units;
	int64_t predicted_us, measured_us;
};

/* Of the edits in force. Each unit that reads one must have its proof. */
void proven_patch_make(struct proven_patch *patch, struct patch_plan *plan);
/* `hoped_us` has, for the first `count` lines of the map, what cutting each was to save. */
void proven_patch_list_refused(const struct patch_plan *plan, const double *hoped_us, size_t count,
                               patch_row_list *rows);
void proven_patch_release(struct proven_patch *patch);
