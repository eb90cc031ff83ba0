#include "prove/symlink_tree.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void symlink_tree_init(struct symlink_tree *tree, struct arena *arena, const char *top)
{
	*tree = (struct symlink_tree){.arena = arena, .top = top};
}

void symlink_tree_choose(struct symlink_tree *tree, const char *folder)
{
	folder = path_real(tree->arena, folder);
	if (!folder || intern_find_text(&tree->folders, folder))
		return;
	if (folder[1])
		symlink_tree_choose(tree, path_parent(tree->arena, folder));
	intern_text(&tree->folders, folder);
}

const char *symlink_tree_path(struct symlink_tree *tree, const char *path)
{
	struct stat status;
	const char *real = path_real(tree->arena, path);
	if (!real || stat(real, &status) ||
	    !intern_find_text(&tree->folders,
	                      S_ISDIR(status.st_mode) ? real : path_parent(tree->arena, real)))
		return path;
	/* A file keeps its own name, since #include looks beside the link and not beside its
	 * target. */
	const char *folder = S_ISDIR(status.st_mode)
	                             ? NULL
	                             : path_real(tree->arena, path_parent(tree->arena, path));
	if (folder && intern_find_text(&tree->folders, folder))
		real = path_join(tree->arena, folder, path_base(path));
	return arena_format(tree->arena, "%s%s", tree->top, real);
}

static bool link_entry(struct symlink_tree *tree, const char *path)
{
	struct stat status;
	const char *target = path;
	if (intern_find_text(&tree->folders, path))
		return true;
	/* A link that leads back into a chosen folder must stay inside the tree. */
	if (!lstat(path, &status) && S_ISLNK(status.st_mode) && path_real(tree->arena, path))
		target = symlink_tree_path(tree, path_real(tree->arena, path));
	return !symlink(target, arena_format(tree->arena, "%s%s", tree->top, path));
}

bool symlink_tree_create(struct symlink_tree *tree, struct err *err)
{
	bool ok = true;
	VEC_EACH(folder, &tree->folders.keys) {
		text_list names = {0};
		ok = ok &&
		     !mkdir(arena_format(tree->arena, "%s%s", tree->top, folder->bytes), 0700);
		file_list(tree->arena, folder->bytes, &names);
		VEC_EACH(name, &names)
			ok = ok && link_entry(tree, path_join(tree->arena, folder->bytes, *name));
		VEC_RELEASE(&names);
	}
	return ok || err_errno(err, "cannot link to the sources in '%s'", tree->top);
}

bool symlink_tree_replace(struct symlink_tree *tree, const char *path, const char *content,
                          struct err *err)
{
	const char *real = path_real(tree->arena, path);
	const char *copy = real ? symlink_tree_path(tree, real) : path;
	if (!real || !path_within(copy, tree->top))
		return err_set(err, "cannot link to '%s'", path);
	return (!unlink(copy) &&
	        (content ? file_write(copy, content, strlen(content)) : !symlink(real, copy))) ||
	       err_errno(err, "cannot write '%s'", copy);
}

void symlink_tree_release(struct symlink_tree *tree)
{
	intern_release(&tree->folders);
}
