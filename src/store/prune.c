#include "store/prune.h"

#include "store/db.h"

static void remove_build(struct store *store, int64_t id)
{
	static const char *const deletions[] = {
	        "DELETE FROM cost WHERE unit_id IN (SELECT id FROM unit WHERE build_id = ?)",
	        "DELETE FROM unit_data WHERE unit_id IN (SELECT id FROM unit WHERE build_id = ?)",
	        "DELETE FROM unit WHERE build_id = ?",
	        "DELETE FROM file WHERE invocation_id IN (SELECT id FROM invocation WHERE build_id "
	        "= ?)",
	        "DELETE FROM command WHERE invocation_id IN (SELECT id FROM invocation WHERE "
	        "build_id = ?)",
	        "DELETE FROM invocation WHERE build_id = ?",
	        "DELETE FROM ordering WHERE build_id = ?",
	        "DELETE FROM machine_sample WHERE build_id = ?",
	        "DELETE FROM total WHERE build_id = ?",
	        "DELETE FROM answer WHERE build_id = ?",
	        "DELETE FROM tree WHERE build_id = ?",
	        "DELETE FROM build WHERE id = ?",
	};
	for (size_t i = 0; i < COUNT_OF(deletions); i++)
		db_run(store, deletions[i], "i", id);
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

static void mark_used_names(struct store *store, struct name_marks *marks)
{
	static const char *const uses[] = {
	        "SELECT tool_name, compiler_name, cwd_name, output_name FROM invocation",
	        "SELECT source_name, output_name, gap_name FROM unit",
	        "SELECT path_name FROM file",
	        "SELECT entry_name, home_name FROM cost",
	        "SELECT includer_name FROM include_list",
	        "SELECT included_name FROM include_edge",
	};
	sqlite3_stmt *query;
	for (size_t i = 0; i < COUNT_OF(uses); i++)
		for (query = db_query(store, uses[i], ""); db_step(store, query);)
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

bool store_remove_builds(struct store *store, const id_list *build_ids, struct err *err)
{
	store_begin(store);
	VEC_EACH(id, build_ids)
		remove_build(store, *id);
	db_script(store,
	          "DELETE FROM include_list WHERE id NOT IN (SELECT value FROM unit_data, "
	          "json_each(include_lists));"
	          "DELETE FROM include_edge WHERE list_id NOT IN (SELECT id FROM include_list)");
	remove_unused_names(store);
	return store_commit(store, err);
}

bool store_compact(struct store *store, struct err *err)
{
	db_reset_queries(store);
	db_script(store, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
	return store_ok(store, err);
}
