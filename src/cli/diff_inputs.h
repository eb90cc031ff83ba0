/* The two sides of a comparison, as the user names them. */
#pragma once

#include "cli/command.h"
#include "diff/diff.h"

/* A side that was given as a database file. */
struct other_database {
	struct store *store;
	build_list builds;
};

/* `ref` is a REF or a database. `other` starts zeroed, and must outlive `side`. */
bool diff_input_choose(struct context *context, const char *ref, struct diff_side *side,
                       struct other_database *other, struct err *err);
void other_database_close(struct other_database *other);
