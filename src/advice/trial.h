/* Applies a piece of advice in the scratch folder, and lists the compiles that put it to the test.
 */
#pragma once

#include "advice/advice.h"
#include "prove/edited_tree.h"

struct trial {
	VEC(struct compile) without; /* one; or the units of a batch */
	struct compile with;
	struct compile unoptimised; /* in its place at -O0, if it has flags */
	struct object_rules rules;
	const struct grouped_unit *unit; /* the last of them */
	const char *as_includes;         /* a source that includes those of `without` */
	size_t first_saving;
	double recorded_us, predicted_us;
	bool is_provider; /* it saves nothing, and defines what the later ones may lose */
};

struct trials {
	struct scratch_compiler *compiler;
	const struct compile_groups *compiles;
	const struct include_map *map;
	struct advice *advice;
	size_t sample;
	VEC(struct trial) list;
	double one_off_us, predicted_one_off_us; /* of what had to be built for these trials */
	struct edited_tree trees[2];             /* without the change, and with it */
};

/* Set its first five members. Advice that cannot be tried gets no trials, and the reason in its
 * measurement. */
bool trials_prepare(struct trials *trials, struct err *err);
/* Puts it first. */
void trials_add_provider(struct trials *trials, const struct grouped_unit *unit);
/* Carries out the advice's line edits. */
bool trials_edit_lines(struct trials *trials, struct err *err);
void trials_release(struct trials *trials);
