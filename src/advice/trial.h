/* Applies a piece of advice in the scratch folder, and lists the compiles that put it to the test.
 */
#pragma once

#include "advice/advice.h"
#include "advice/scratch_compiler.h"

struct trial {
	VEC(struct compile) without; /* one; or the units of a batch */
	struct compile with;
	const char *as_includes; /* a source that includes those of `without` */
	double recorded_us, predicted_us;
};

/* Set the first three, and zero the rest. */
struct trials {
	struct scratch_compiler *compiler;
	struct advice *advice;
	size_t sample;
	VEC(struct trial) list;
	double one_off_us, predicted_one_off_us; /* of what had to be built for these trials */
	struct symlink_tree trees[2];            /* without the change, and with it */
};

/* Advice that cannot be tried gets no trials, and the reason in its measurement. */
bool trials_prepare(struct trials *trials, struct err *err);
void trials_release(struct trials *trials);
