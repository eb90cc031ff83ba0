#include "store/prune.h"

#include "store/builds.h"
#include "store/rows.h"
#include "store/spool.h"

static void write_deletion(struct buf *sql, const struct sql_table *table, const void *unused)
{
	(void)unused;
	buf_format(sql, "DELETE FROM %s WHERE ", table->name);
	if (table->parents & (IN_STEP | IN_UNIT) && !table->has_id)
		buf_format(sql, "%s IN (SELECT id FROM %s WHERE build_id = ?)",
		           db_parent_column(table),
		           table->parents & IN_UNIT ? unit_table.name : step_table.name);
	else
		buf_add_text(sql, "build_id = ?");
}

static void remove_build(struct store *store, int64_t id)
{
	struct arena arena = {0};
	const struct build *build =
	        store_find_build(store, &arena, (struct build_filter){.id = id});
	if (build)
		db_run(store, "REPLACE INTO pruned_project VALUES (?)", "i",
		       db_name_hash(build->project));
	arena_release(&arena);
	for (const struct sql_table *const *table = part_tables; *table; table++)
		if ((*table)->parents)
			db_finish(store,
			          db_bind(store,
			                  db_prepare_for(store, write_deletion, *table, NULL), "i",
			                  id));
	db_run(store, "DELETE FROM cache WHERE build_id = ?", "i", id);
	db_run(store, "DELETE FROM build WHERE id = ?", "i", id);
}

struct name_marks {
	bool *used; /* by name id */
	int64_t highest;
};

static void mark(struct name_marks *marks, int64_t id)
{
	if (id > 0 && id <= marks->highest)
		marks->used[id] = true;
}

static void write_name_uses(struct buf *sql, const struct sql_table *table, const void *unused)
{
	(void)unused;
	buf_add_text(sql, "SELECT 0");
	FIELD_EACH(field, table)
		if (field->type == FIELD_NAME || field->type == FIELD_NAME_ID)
			buf_format(sql, ", %s", field->column);
	buf_format(sql, " FROM %s%s", table->name, strchr(sql->data, ',') ? "" : " LIMIT 0");
}

static void mark_used_names(struct store *store, struct name_marks *marks)
{
	sqlite3_stmt *query;
	for (const struct sql_table *const *table = part_tables; *table; table++)
		for (query = db_prepare_for(store, write_name_uses, *table, NULL);
		     db_step(store, query);)
			for (int column = 0; column < sqlite3_column_count(query); column++)
				mark(marks, db_int(query, column));
	for (query = db_query(store, "SELECT names FROM unit_data", ""); db_step(store, query);) {
		id_list ids = {0};
		db_name_ids(db_blob(query, 0), &ids);
		VEC_EACH(id, &ids)
			mark(marks, *id);
		VEC_RELEASE(&ids);
	}
}

static void remove_unused_names(struct store *store)
{
	struct name_marks marks = {.highest = db_run(store, "SELECT max(id) FROM name", "")};
	marks.used = mem_alloc((size_t)marks.highest + 1, sizeof(*marks.used));
	mark_used_names(store, &marks);
	for (int64_t first = 1, end; first <= marks.highest; first = end + 1) {
		for (end = first; end <= marks.highest && !marks.used[end];)
			end++;
		if (end > first)
			db_run(store, "DELETE FROM name WHERE id >= ? AND id < ?", "ii", first,
			       end);
	}
	free(marks.used);
}

static bool remove_builds(struct store *store, const id_list *build_ids, struct err *err)
{
	store_begin(store);
	for (size_t i = 0; i < build_ids->count && !store->failed; i++) {
		progress_report(store->progress, "Removing builds",
		                (double)i / (double)build_ids->count);
		remove_build(store, build_ids->items[i]);
	}
	db_script(store,
	          "DELETE FROM include_list WHERE id NOT IN (SELECT value FROM unit_data, "
	          "json_each(include_lists));"
	          "DELETE FROM include_edge WHERE list_id NOT IN (SELECT id FROM include_list)");
	remove_unused_names(store);
	progress_end(store->progress);
	return store_commit(store, err);
}

static int64_t shrink(struct store *store, int64_t old_size)
{
	struct err err;
	db_reset_queries(store);
	db_script(store, "VACUUM");
	/* While a checkpoint waits for readers, it holds the lock that recording needs. */
	store->timeout_ms = 0;
	if (db_run(store, "PRAGMA wal_checkpoint(TRUNCATE)", ""))
		progress_say(store->progress, "another program is reading the database; the file "
		                              "shrinks once that has closed it");
	int64_t freed_bytes = max_i64(old_size - store_size(store), 0);
	if (store_ok(store, &err))
		return freed_bytes;
	progress_say(
	        store->progress,
	        "warning: the file was not shrunk, though later builds will reuse its space: %s",
	        err.text);
	return 0;
}

bool store_prune(const struct location *location, const id_list *build_ids,
                 struct progress *progress, int64_t *freed_bytes, struct err *err)
{
	struct spool_state spool;
	struct err ignored;
	struct store *store = store_open(location->database, STORE_WRITE, STORE_COMMAND_TIMEOUT_MS,
	                                 progress, err);
	if (!store)
		return false;
	int64_t old_size = store_size(store);
	bool ok = remove_builds(store, build_ids, err);
	*freed_bytes = ok ? shrink(store, old_size) : 0;
	store_close(store);
	if (ok)
		spool_drain_all(location, progress, &spool, &ignored);
	return ok;
}
