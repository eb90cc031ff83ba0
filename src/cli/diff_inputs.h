/* The two sides of a comparison, as the user names them. */
#pragma once

#include "cli/command.h"
#include "diff/diff.h"

/* Each of `refs` is a REF or a database. Release `diff` with diff_inputs_release(), even after a
 * failure. */
bool diff_inputs_compare(struct context *context, const char *old_ref, const char *new_ref,
                         struct diff *diff, struct err *err);
void diff_inputs_release(struct context *context, struct diff *diff);
