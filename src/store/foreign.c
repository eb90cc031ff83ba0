/* Telling our own live database from a file that came from elsewhere, and checking the second. */
#include "base/file.h"
#include "base/text.h"
#include "store/copy.h"
#include "store/db.h"

#include <unistd.h>

/* Recording and merging make the spool. A copy of both files still has the original's custody. */
static struct store *open_if_live(const char *path)
{
	struct arena arena = {0};
	struct stat status;
	struct err ignored;
	bool had_journal = file_exists(arena_format(&arena, "%s-wal", path));
	bool may_be_live = !stat(path, &status) && status.st_uid == geteuid() &&
	                   !access(path, W_OK) &&
	                   !access(arena_format(&arena, "%s.spool", path), W_OK);
	struct store *store =
	        may_be_live ? db_open_existing(path, path, STORE_READ, &ignored) : NULL;
	if (store && db_run(store, "SELECT count(custody) AND NOT total(custody IS ?) FROM build",
	                    "t", file_owner(&arena, path))) {
		sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, had_journal, NULL);
		store_close(store);
		store = NULL;
	}
	arena_release(&arena);
	return store;
}

static bool is_whole(struct store *store, struct err *err)
{
	sqlite3_stmt *verdict = db_query(store, "PRAGMA integrity_check(1)", "");
	const char *text = db_step(store, verdict) ? db_text(verdict, 0) : NULL;
	return store_ok(store, err) &&
	       (text_equal(text, "ok") ||
	        err_set(err, "'%s' is damaged: %s", store->path, text ? text : ""));
}

static bool has_sound_builds(struct store *store, struct err *err)
{
	struct arena arena = {0};
	build_list builds = {0};
	store_list_builds(store, &arena, &builds);
	bool ok = store_ok(store, err);
	for (size_t i = 0; ok && i < builds.count; i++)
		ok = copy_build(&(struct copy){.from = store}, &builds.items[i], err);
	VEC_RELEASE(&builds);
	arena_release(&arena);
	return ok;
}

struct store *store_open_foreign(const char *path, const char *title, struct err *err)
{
	struct store *store = db_open_existing(path, title, STORE_FOREIGN, err);
	if (!store || (is_whole(store, err) && has_sound_builds(store, err)))
		return store;
	store_close(store);
	return NULL;
}

struct store *store_open_to_read(const char *path, struct err *err)
{
	struct store *store = open_if_live(path);
	return store ? store : store_open_foreign(path, path, err);
}
