#include "prove/edited_tree.h"

#include "base/text.h"
#include "toolchain/system_folders.h"

bool edited_tree_create(struct edited_tree *tree, struct scratch_compiler *compiler,
                        const struct include_map *map, const text_list *folders, struct err *err)
{
	struct interner chosen = {0};
	*tree = (struct edited_tree){0};
	symlink_tree_init(&tree->links, compiler->arena, scratch_path(compiler, "tree"));
	VEC_EACH(folder, folders)
		intern_text(&chosen, *folder);
	VEC_EACH(file, &map->files)
		if (file->is_own || !system_is_toolchain_file(file->path))
			intern_bytes(&chosen, file->path,
			             (size_t)(path_base(file->path) - file->path));
	VEC_EACH(folder, &chosen.keys)
		symlink_tree_choose(&tree->links, folder->bytes);
	intern_release(&chosen);
	return symlink_tree_create(&tree->links, err);
}

bool edited_tree_write(struct edited_tree *tree, const edit_list *edits, struct err *err)
{
	struct buf text = {0};
	bool ok = true;
	VEC_EACH(path, &tree->edited)
		ok = ok && symlink_tree_replace(&tree->links, *path, NULL, err);
	tree->edited.count = 0;
	for (size_t first = 0; ok && first < edits->count; first = edits_file_end(edits, first)) {
		buf_truncate(&text, 0);
		edits_add_text(&text, edits, first, true);
		VEC_ADD(&tree->edited, edits->items[first].file->path);
		ok = symlink_tree_replace(&tree->links, edits->items[first].file->path,
		                          buf_text(&text), err);
	}
	buf_release(&text);
	return ok;
}

void edited_tree_announce(const edit_list *edits, struct equivalence *check)
{
	check->edited.count = 0;
	intern_release(&check->rewritten);
	VEC_EACH(edit, edits) {
		VEC_ADD(&check->edited, edit->file->path);
		if (edit->added && !text_starts(edit->added, "#include"))
			intern_text(&check->rewritten, edit->file->path);
	}
}

void edited_tree_release(struct edited_tree *tree)
{
	symlink_tree_release(&tree->links);
	VEC_RELEASE(&tree->edited);
}
