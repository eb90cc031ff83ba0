#include "store/builds.h"

#include "base/file.h"
#include "base/text.h"
#include "os/procfs.h"
#include "store/db.h"

void store_list_builds(struct store *store, struct arena *arena, build_list *builds)
{
	const char *owner = file_owner(arena, store->path);
	const char *host = machine_name(arena);
	sqlite3_stmt *q = db_query(
	        store,
	        "SELECT id, v.uuid, root, v.directory, v.command, v.host, v.label, git_commit,"
	        " v.jobs, v.cores, v.memory_kb, v.start_us, wall_us, v.recorded_us,"
	        " EXISTS (SELECT 1 FROM units WHERE build_id = v.id),"
	        " (SELECT origin = 'imported' FROM invocation WHERE build_id = v.id LIMIT 1),"
	        " key, is_run, custody FROM builds v JOIN build USING (id)"
	        " ORDER BY v.recorded_us DESC, id DESC",
	        "");
	while (db_step(store, q)) {
		struct build build = {.id = db_int(q, 0),
		                      .uuid = db_required_text(q, 1, arena),
		                      .root = db_required_text(q, 2, arena),
		                      .directory = db_required_text(q, 3, arena),
		                      .command = db_required_text(q, 4, arena),
		                      .host = db_required_text(q, 5, arena),
		                      .label = db_copy_text(q, 6, arena),
		                      .git_commit = db_copy_text(q, 7, arena),
		                      .jobs = db_optional(q, 8),
		                      .cores = db_optional(q, 9),
		                      .memory_kb = db_optional(q, 10),
		                      .start_us = db_optional(q, 11),
		                      .wall_us = db_optional(q, 12),
		                      .recorded_us = db_int(q, 13),
		                      .has_units = db_int(q, 14),
		                      .is_import = db_int(q, 15),
		                      .key = db_required_text(q, 16, arena),
		                      .is_run = db_int(q, 17)};
		build.is_redacted = !*build.host;
		build.is_own = owner && text_equal(db_text(q, 18), owner) &&
		               text_equal(build.host, host) && !build.is_import;
		VEC_ADD(builds, build);
	}
}

void store_list_units(struct store *store, struct arena *arena, int64_t build_id,
                      unit_name_list *units)
{
	sqlite3_stmt *q = db_query(store,
	                           "SELECT id, invocation_id, source, output FROM units WHERE "
	                           "build_id = ? ORDER BY id",
	                           "i", build_id);
	while (db_step(store, q))
		VEC_ADD(units, (struct unit_name){db_int(q, 0), db_int(q, 1),
		                                  db_required_text(q, 2, arena),
		                                  db_copy_text(q, 3, arena)});
}

void store_list_unit_ids(struct store *store, int64_t build_id, int64_t after_id, id_list *ids)
{
	sqlite3_stmt *q =
	        db_query(store, "SELECT id FROM unit WHERE build_id = ? AND id > ? ORDER BY id",
	                 "ii", build_id, after_id);
	while (db_step(store, q))
		VEC_ADD(ids, db_int(q, 0));
}

const char *store_name(struct store *store, struct arena *arena, int64_t name_id)
{
	sqlite3_stmt *query = db_query(store, "SELECT text FROM name WHERE id = ?", "i", name_id);
	return db_step(store, query) ? db_required_text(query, 0, arena) : "";
}
