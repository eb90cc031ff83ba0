/* Applies a piece of advice in the scratch folder, and lists the compiles that put it to the test.
 */
#pragma once

#include "advice/advice.h"
#include "prove/scratch_compiler.h"

struct trial {
	VEC(struct compile) without; /* one; or the units of a batch */
	struct compile with;
	const struct grouped_unit *unit; /* the last of them */
	const char *as_includes;         /* a source that includes those of `without` */
	double recorded_us, predicted_us;
};

struct trials {
	struct scratch_compiler *compiler;
	const struct compile_groups *compiles;
	struct advice *advice;
	size_t sample;
	VEC(struct trial) list;
	double one_off_us, predicted_one_off_us; /* of what had to be built for these trials */
	struct symlink_tree trees[2];            /* without the change, and with it */
};

/* Advice that cannot be tried gets no trials, and the reason in its measurement. */
bool trials_prepare(struct trials *trials, struct scratch_compiler *compiler,
                    const struct compile_groups *compiles, struct advice *advice, size_t sample,
                    struct err *err);
/* The unit as it was recorded. */
struct compile trials_compile_of(const struct trials *trials, const struct grouped_unit *unit);
void trials_release(struct trials *trials);
