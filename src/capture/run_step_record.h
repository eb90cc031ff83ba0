/* Describes one job of a `btprof run`, that is, some processes and all below them, as one step. */
#pragma once

#include "capture/process_tree.h"
#include "store/record.h"

struct step_context {
	struct process_tree *tree;
	struct id_map readers; /* by path pointer: how many processes read it */
	const char *build_log; /* the file that the whole build's stdout goes to, or NULL */
};

/* `tops` are process indexes, in order. Fills all but the record's build. Strings live in `arena`.
 */
void run_step_record_fill(struct record *record, struct arena *arena, struct step_context *context,
                          const size_t *tops, size_t count);
/* Did the process itself write a file that lasts, other than for a child or on the side? */
bool run_step_has_own_output(const struct step_context *context, const struct process *process);
