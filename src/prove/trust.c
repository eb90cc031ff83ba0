#include "prove/trust.h"

#include "base/file.h"
#include "base/text.h"
#include "os/procfs.h"
#include "store/builds.h"
#include "store/steps.h"
#include "store/versions.h"

#include <inttypes.h>

bool trust_check_origin(const struct build *build, struct arena *arena, const char *what,
                        struct err *err)
{
	const char *why = build->origin == ORIGIN_IMPORTED ? "was imported"
	                  : !text_equal(build->host, machine_name(arena))
	                          ? arena_format(arena, "was recorded on %s", build->host)
	                          : "was merged, or is in a database that was copied or that "
	                            "another user can write to";
	return build->is_own || err_set(err,
	                                "%s runs only commands that you recorded on this "
	                                "machine, and build %" PRId64 " %s. Record it again here.",
	                                what, build_number(build), why);
}

static bool is_unchanged(struct store *store, const struct unit_facts *unit,
                         const struct file_record *file)
{
	struct stat status;
	if (stat(file->path, &status))
		return false;
	if (file->size < 0
	            ? file_mtime_us(&status) <= unit->start_us
	            : file->size == status.st_size && file->mtime_us == file_mtime_us(&status))
		return true;
	/* It may only have been touched, as by checking out another branch and coming back. */
	uint64_t hash = store_file_version_at(store, unit->build_id,
	                                      store_find_name(store, file->path), unit->start_us);
	return hash && hash == file_hash(file->path, LARGEST_HASHED_BYTES, &status);
}

const char *trust_changed_file(struct store *store, struct arena *arena,
                               const struct unit_facts *unit, struct id_map *checked)
{
	struct arena scratch = {0};
	file_record_list files = {0};
	stored_include_list includes = {0};
	const char *changed = NULL;
	store_list_inputs(store, &scratch, unit->step_id, &files);
	store_list_includes(store, unit->id, &includes);
	VEC_EACH(include, &includes) {
		int64_t *since_us = id_map_at(checked, include->included_id);
		if (*since_us && *since_us <= unit->start_us)
			continue;
		*since_us = unit->start_us;
		VEC_ADD(&files,
		        (struct file_record){store_name(store, &scratch, include->included_id),
		                             false, UNKNOWN, UNKNOWN});
	}
	VEC_EACH(file, &files)
		if (!changed && !is_unchanged(store, unit, file))
			changed = arena_text(arena, file->path);
	VEC_RELEASE(&files);
	VEC_RELEASE(&includes);
	arena_release(&scratch);
	return changed;
}

bool trust_check_unit(struct store *store, const struct unit_facts *unit, struct id_map *checked,
                      const char *what, struct err *err)
{
	struct arena arena = {0};
	const char *path = trust_changed_file(store, &arena, unit, checked);
	if (path && !file_exists(path))
		err_write_errno(err,
		                "%s needs the sources as they were built, and cannot read '%s'",
		                what, path);
	else if (path)
		err_write(err,
		          "'%s' has changed since the build, and %s needs the sources as they were "
		          "built. Record a clean build first.",
		          path, what);
	arena_release(&arena);
	return !path;
}
