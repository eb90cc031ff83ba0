#include "prove/mirror.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void mirror_choose(struct mirror *mirror, const char *folder)
{
	folder = path_real(mirror->arena, folder);
	if (!folder || intern_find_text(&mirror->folders, folder))
		return;
	if (folder[1])
		mirror_choose(mirror, path_parent(mirror->arena, folder));
	intern_text(&mirror->folders, folder);
}

const char *mirror_path(struct mirror *mirror, const char *path)
{
	struct stat status;
	const char *real = path_real(mirror->arena, path);
	if (!real || stat(real, &status) ||
	    !intern_find_text(&mirror->folders,
	                      S_ISDIR(status.st_mode) ? real : path_parent(mirror->arena, real)))
		return path;
	/* A file keeps its own name, since #include looks beside the link and not beside its
	 * target. */
	const char *folder = S_ISDIR(status.st_mode)
	                             ? NULL
	                             : path_real(mirror->arena, path_parent(mirror->arena, path));
	if (folder && intern_find_text(&mirror->folders, folder))
		real = path_join(mirror->arena, folder, path_base(path));
	return arena_format(mirror->arena, "%s%s", mirror->top, real);
}

static bool link_entry(struct mirror *mirror, const char *path)
{
	struct stat status;
	const char *target = path;
	if (intern_find_text(&mirror->folders, path))
		return true;
	/* A link that leads back into a chosen folder must stay inside the mirror. */
	if (!lstat(path, &status) && S_ISLNK(status.st_mode) && path_real(mirror->arena, path))
		target = mirror_path(mirror, path_real(mirror->arena, path));
	return !symlink(target, arena_format(mirror->arena, "%s%s", mirror->top, path));
}

bool mirror_create(struct mirror *mirror, struct err *err)
{
	bool ok = true;
	VEC_EACH(folder, &mirror->folders.keys) {
		text_list names = {0};
		ok = ok &&
		     !mkdir(arena_format(mirror->arena, "%s%s", mirror->top, folder->bytes), 0700);
		file_list(mirror->arena, folder->bytes, &names);
		VEC_EACH(name, &names)
			ok = ok &&
			     link_entry(mirror, path_join(mirror->arena, folder->bytes, *name));
		free(names.items);
	}
	return ok || err_errno(err, "cannot mirror the sources in '%s'", mirror->top);
}

bool mirror_replace(struct mirror *mirror, const char *path, const char *content, struct err *err)
{
	const char *real = path_real(mirror->arena, path);
	const char *copy = real ? mirror_path(mirror, real) : path;
	if (!path_within(copy, mirror->top))
		return err_set(err, "cannot mirror '%s'", path);
	return (!unlink(copy) && file_write(copy, content, strlen(content))) ||
	       err_errno(err, "cannot write '%s'", copy);
}

void mirror_release(struct mirror *mirror)
{
	intern_release(&mirror->folders);
}
