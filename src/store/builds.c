#include "store/builds.h"

#include "base/file.h"
#include "base/procfs.h"
#include "base/text.h"
#include "store/db.h"

void store_list_builds(struct store *store, struct arena *arena, build_list *builds)
{
	const char *custody = file_custody(arena, store->path);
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
		build.is_own = custody && text_equal(db_text(q, 18), custody) &&
		               text_equal(build.host, host) && !build.is_import;
		VEC_ADD(builds, build);
	}
}

void store_sum_build(struct store *store, struct arena *arena, int64_t build_id,
                     struct build_sums *sums)
{
	*sums = (struct build_sums){.cpu_us = UNKNOWN, .max_rss_kb = UNKNOWN};
	sqlite3_stmt *q = db_query(
	        store,
	        "SELECT count(*), sum(kind = 'link'), sum(exit_code != 0 OR signal IS NOT NULL), "
	        "sum(cached = 1),"
	        " sum(cached = 0), sum(wall_us), sum(wall_us * (kind IN ('compile', 'link'))),"
	        " sum(wall_us * (kind = 'link')), sum(user_us + system_us), max(max_rss_kb),"
	        " (SELECT compilers FROM builds WHERE id = ?1) FROM invocation WHERE build_id = ?1",
	        "i", build_id);
	if (db_step(store, q))
		*sums = (struct build_sums){.invocations = db_int(q, 0),
		                            .links = db_int(q, 1),
		                            .failures = db_int(q, 2),
		                            .cache_hits = db_int(q, 3),
		                            .cache_misses = db_int(q, 4),
		                            .busy_us = db_int(q, 5),
		                            .work_us = db_int(q, 6),
		                            .link_us = db_int(q, 7),
		                            .cpu_us = db_optional(q, 8),
		                            .max_rss_kb = db_optional(q, 9),
		                            .compilers = db_copy_text(q, 10, arena)};
	q = db_query(
	        store,
	        "SELECT count(*), sum(language IS NULL OR language IN ('c++', 'd')), sum(detail = "
	        "'sampled'), sum(detail = 'trace') FROM units WHERE build_id = ?",
	        "i", build_id);
	if (db_step(store, q)) {
		sums->units = db_int(q, 0);
		sums->cxx_units = db_int(q, 1);
		sums->sampled_units = db_int(q, 2);
		sums->traced_units = db_int(q, 3);
	}
}

void store_list_gaps(struct store *store, struct arena *arena, int64_t build_id, gap_list *gaps)
{
	sqlite3_stmt *q = db_query(store,
	                           "SELECT (SELECT text FROM name WHERE id = gap_name), (SELECT "
	                           "text FROM name WHERE id = compiler_name),"
	                           " count(*), detail IN ('trace', 'sampled') FROM unit JOIN "
	                           "invocation i ON i.id = invocation_id"
	                           " WHERE unit.build_id = ? AND gap_name IS NOT NULL GROUP BY "
	                           "gap_name, compiler_name, 4 ORDER BY 3 DESC, 1",
	                           "i", build_id);
	while (db_step(store, q))
		VEC_ADD(gaps, (struct gap){db_required_text(q, 0, arena), db_copy_text(q, 1, arena),
		                           db_int(q, 2), db_int(q, 3)});
}

void store_list_failures(struct store *store, struct arena *arena, int64_t build_id,
                         failure_list *failures)
{
	sqlite3_stmt *q = db_query(
	        store,
	        "SELECT coalesce(source, output, tool), exit_code, signal FROM invocations"
	        " WHERE build_id = ? AND (exit_code != 0 OR signal IS NOT NULL) ORDER BY start_us",
	        "i", build_id);
	while (db_step(store, q))
		VEC_ADD(failures, (struct failure){db_required_text(q, 0, arena), db_optional(q, 1),
		                                   db_optional(q, 2)});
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

void store_list_unseen_objects(struct store *store, struct arena *arena, int64_t build_id,
                               text_list *paths)
{
	sqlite3_stmt *q = db_query(store,
	                           "SELECT DISTINCT n.text FROM invocation i JOIN file f ON "
	                           "f.invocation_id = i.id JOIN name n ON n.id = f.path_name"
	                           " WHERE i.build_id = ?1 AND i.kind = 'link' AND NOT f.is_output "
	                           "AND n.text LIKE '%.o'"
	                           " AND f.mtime_us >= (SELECT start_us FROM build WHERE id = ?1) "
	                           "AND f.path_name NOT IN"
	                           " (SELECT path_name FROM invocation p JOIN file ON "
	                           "invocation_id = p.id WHERE p.build_id = ?1 AND is_output)",
	                           "i", build_id);
	while (db_step(store, q))
		VEC_ADD(paths, db_required_text(q, 0, arena));
}

const char *store_name(struct store *store, int64_t name_id)
{
	sqlite3_stmt *query = db_query(store, "SELECT text FROM name WHERE id = ?", "i", name_id);
	const char *text = db_step(store, query) ? db_text(query, 0) : NULL;
	return text ? text : "";
}
