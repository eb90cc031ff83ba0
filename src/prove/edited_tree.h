/* A tree of links to a build's sources, in which some of them read as edited. */
#pragma once

#include "prove/equivalence.h"
#include "prove/file_edits.h"

struct edited_tree {
	struct symlink_tree links;
	text_list edited;
};

/* `folders` are those in which its compiles run. Release it even after a failure. */
bool edited_tree_create(struct edited_tree *tree, struct scratch_compiler *compiler,
                        const struct include_map *map, const text_list *folders, struct err *err);
/* In place of those before. The edits must be sorted. */
bool edited_tree_write(struct edited_tree *tree, const edit_list *edits, struct err *err);
/* Tells a check which files those edits change. */
void edited_tree_announce(const edit_list *edits, struct equivalence *check);
void edited_tree_release(struct edited_tree *tree);
