/* The git work tree that a source is in, read from its files: running git would cost milliseconds.
 */
#pragma once

#include "base/arena.h"

struct git_tree {
	const char *root;   /* NULL if there is none */
	const char *commit; /* NULL if HEAD names none */
};

struct git_tree git_tree_of(struct arena *arena, const char *source);
/* The same for a folder, without its commit. */
const char *git_root_of(struct arena *arena, const char *folder);
