/* The two sides of a comparison, as the user names them. */
#pragma once

#include "cli/command.h"
#include "diff/diff.h"

/*
 * Each of the two is a REF or a database. A NULL `old_ref` is the build before the last. `diff` is
 * zeroed but for its settings; release it with diff_inputs_release(), even after a failure.
 */
bool diff_inputs_compare(struct context *context, const char *old_ref, const char *new_ref,
                         struct diff *diff, struct err *err);
void diff_inputs_release(struct context *context, struct diff *diff);
