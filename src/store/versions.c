#include "store/versions.h"

#include "base/clock.h"
#include "base/file.h"
#include "store/db.h"
#include "store/rows.h"

/* A generator may read archives and programs, whose content explains no rebuild. */
#define LARGEST_INPUT_BYTES (INT64_C(1) << 20)

void store_list_charged_files(struct store *store, int64_t build_id, id_list *name_ids)
{
	sqlite3_stmt *query = db_query_build(store,
	                                     "SELECT DISTINCT path_name FROM file_version v WHERE "
	                                     "v.build_id = ?1 AND is_charged",
	                                     "i", build_id);
	while (db_step(store, query))
		VEC_ADD(name_ids, db_int(query, 0));
}

void store_list_rule_files(struct store *store, int64_t build_id, rule_file_list *files)
{
	sqlite3_stmt *query =
	        db_query(store,
	                 "SELECT path_name, mtime_us, 0 FROM file_version WHERE build_id = ?1 AND "
	                 "is_makefile"
	                 " UNION ALL SELECT path_name, v.mtime_us, u.id FROM file_version v"
	                 " JOIN unit u ON u.build_id = ?1 AND output_name = object_name"
	                 " WHERE v.build_id = ?1 AND NOT is_makefile ORDER BY 2 DESC",
	                 "i", build_id);
	while (db_step(store, query))
		VEC_ADD(files, (struct rule_file){db_int(query, 0), db_int(query, 1),
		                                  db_int(query, 2), false});
}

bool store_has_file_version(struct store *store, int64_t build_id, int64_t name_id)
{
	return db_finish(
	        store,
	        db_query_build(
	                store,
	                "SELECT 1 FROM file_version v WHERE v.build_id = ?1 AND path_name = ?2",
	                "ii", build_id, name_id));
}

uint64_t store_file_version(struct store *store, int64_t build_id, int64_t name_id)
{
	if (build_id == CURRENT_BUILD)
		return store_file_version_at(store, store->current.newest_id, name_id, INT64_MAX);
	return (uint64_t)db_run(store,
	                        "SELECT CASE count(*) WHEN 1 THEN max(hash) END FROM file_version "
	                        "WHERE build_id = ? AND path_name = ?",
	                        "ii", build_id, name_id);
}

uint64_t store_file_version_at(struct store *store, int64_t build_id, int64_t name_id,
                               int64_t time_us)
{
	return (uint64_t)db_run(
	        store,
	        "SELECT hash FROM file_version WHERE path_name = ?2 AND build_id = (SELECT b.id "
	        "FROM build own"
	        " CROSS JOIN build b ON b.project = own.project AND b.sequence <= own.sequence"
	        " WHERE own.id = ?1 AND EXISTS (SELECT 1 FROM file_version WHERE build_id = b.id "
	        "AND path_name = ?2)"
	        " ORDER BY b.sequence DESC LIMIT 1) ORDER BY mtime_us <= ?3 DESC, mtime_us DESC "
	        "LIMIT 1",
	        "iii", build_id, name_id, time_us);
}

/* Asks the database once for each file in a transaction. */
static bool is_first_sight(struct store *store, int64_t build_id, int64_t name_id)
{
	int64_t *seen_in = id_map_at(&store->versioned_files, name_id);
	bool was_seen = *seen_in == build_id;
	*seen_in = build_id;
	return !was_seen && !store_has_file_version(store, build_id, name_id);
}

/* False if it is gone. A file from the future, as on a server with another clock, was not edited.
 */
static bool read_version(struct file_version_row *row, const char *path, int64_t most_bytes,
                         int64_t read_us)
{
	struct stat status;
	row->hash = file_hash(path, most_bytes, &status);
	row->mtime_us = file_mtime_us(&status);
	return status.st_ino && (row->mtime_us <= read_us || row->mtime_us > clock_date_us());
}

void db_add_unit_versions(struct store *store, int64_t build_id, const struct record *record,
                          const struct digest *digest, const int64_t *name_ids)
{
	VEC_EACH(version, &digest->versions) {
		struct file_version_row row = {
		        name_ids[version->name], version->hash, version->mtime_us,
		        version->is_charged,     false,         0};
		if (version->mtime_us != UNKNOWN ||
		    (is_first_sight(store, build_id, row.path_id) &&
		     read_version(&row, intern_key(&digest->names, version->name),
		                  LARGEST_HASHED_BYTES, record->figures.start_us)))
			db_insert(store, &file_version_table,
			          (struct parent_ids){.build = build_id}, &row, 1);
	}
}

void db_add_input_versions(struct store *store, int64_t build_id, const struct record *record)
{
	int64_t object_id = 0;
	VEC_EACH(file, &record->files) {
		struct file_version_row row = {.path_id = db_name_id(store, file->path),
		                               .is_makefile = record->is_whole_run && !object_id,
		                               .object_id = object_id};
		object_id = record->is_whole_run && file->is_output ? row.path_id : 0;
		if (!file->is_output &&
		    (record->is_whole_run || is_first_sight(store, build_id, row.path_id)) &&
		    read_version(&row, file->path, LARGEST_INPUT_BYTES,
		                 record->figures.start_us + record->figures.wall_us))
			db_insert(store, &file_version_table,
			          (struct parent_ids){.build = build_id}, &row, 1);
	}
}
