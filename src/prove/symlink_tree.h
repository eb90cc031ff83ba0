/*
 * A view of the file system in which some files read differently. Chosen folders are made anew
 * under `top`, and all that they hold is a link to the original.
 */
#pragma once

#include "base/err.h"
#include "base/map.h"

struct symlink_tree {
	struct arena *arena;
	const char *top; /* must not exist yet */
	struct interner folders;
};

void symlink_tree_init(struct symlink_tree *tree, struct arena *arena, const char *top);
/* Chooses an absolute folder, and those above it. */
void symlink_tree_choose(struct symlink_tree *tree, const char *folder);
bool symlink_tree_create(struct symlink_tree *tree, struct err *err);
/* Where `path` is in the tree; itself, if neither it nor its folder was chosen. */
const char *symlink_tree_path(struct symlink_tree *tree, const char *path);
/* Gives a file of a chosen folder other content, in the tree only. NULL gives it its own back. */
bool symlink_tree_replace(struct symlink_tree *tree, const char *path, const char *content,
                          struct err *err);
void symlink_tree_release(struct symlink_tree *tree);
