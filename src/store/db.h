/* The store's own thin layer over SQLite. Only this folder includes it. */
#pragma once

#include "base/map.h"
#include "store/entries.h"
#include "store/store.h"

#include <sqlite3.h>
#include <sys/stat.h>

struct prepared {
	const char *sql;
	sqlite3_stmt *statement;
};

/* A row of `total` or of `answer` that is yet to be written. */
struct pending {
	int64_t build_id, key, last_id;
	struct buf bytes;
};

struct store {
	sqlite3 *db;
	char *path; /* as messages give it */
	enum store_mode mode;
	bool failed, busy;
	char *unlocked_path; /* set if the file is read without locks, and must not change */
	struct stat unlocked_status;
	struct err err;
	VEC(struct prepared) prepared;
	/* The ids of names that were met in this transaction. */
	struct interner names;
	id_list name_ids;
	/* The include lists that have been read: by id, where their edges start and how many they
	 * are. */
	struct id_map cached_lists;
	stored_include_list cached_edges;
	VEC(struct pending) pending_totals, pending_answers;
	void (*on_progress)(void *watcher, double fraction); /* may be NULL */
	void *watcher;
};

struct blob {
	const void *bytes;
	size_t length;
};

/*
 * Prepares `sql` once, which must be a string constant, and binds one argument for each letter of
 * `types`: i int64_t; u int64_t, negative for NULL; z int64_t, 0 for NULL; t text or NULL; v text
 * that is known to be valid UTF-8; b struct blob. Text and blobs are borrowed until the last step.
 * NULL after a failure, and for a NULL store.
 */
sqlite3_stmt *db_query(struct store *store, const char *sql, const char *types, ...);
/* Steps to the next row. Accepts NULL. */
bool db_step(struct store *store, sqlite3_stmt *query);
/* Runs a query to its end. Returns the first column of its last row, or 0. */
int64_t db_finish(struct store *store, sqlite3_stmt *query);
#define db_run(store, ...) db_finish(store, db_query(store, __VA_ARGS__))
void db_script(struct store *store, const char *sql);
int64_t db_inserted_id(struct store *store);

int64_t db_int(sqlite3_stmt *query, int column);
/* UNKNOWN for NULL. */
int64_t db_optional(sqlite3_stmt *query, int column);
const char *db_text(sqlite3_stmt *query, int column);
char *db_copy_text(sqlite3_stmt *query, int column, struct arena *arena);
/* "" for NULL, which only a damaged file would hold. */
const char *db_required_text(sqlite3_stmt *query, int column, struct arena *arena);
struct blob db_blob(sqlite3_stmt *query, int column);

struct store *db_open_existing(const char *path, const char *title, enum store_mode mode,
                               struct err *err);
/* Takes the reason from SQLite. */
void db_fail(struct store *store);
void db_reset_queries(struct store *store);

/* Adds the name if it is new. NULL gives 0. */
int64_t db_name_id(struct store *store, const char *text);
void db_forget_names(struct store *store);
/* Adds the ids in a unit_data.names. */
void db_name_ids(struct blob names, id_list *ids);
/* Adds the list if it is new. The edges all have the same includer. */
int64_t db_include_list_id(struct store *store, const stored_include_list *edges);
/* Adds the ids of a unit's include lists. */
void db_include_list_ids(struct store *store, int64_t unit_id, id_list *ids);
/* Valid until the next call. */
const struct stored_include *db_include_list(struct store *store, int64_t list_id, size_t *count);

void db_save_cache(struct store *store);
void db_release_cache(struct store *store);

struct inclusion {
	int64_t unit_id, step_id, name_id;
};
typedef VEC(struct inclusion) inclusion_list;
/* Adds each unit of the build once for each of the `wanted` files, by name id, that it includes. */
void db_find_inclusions(struct store *store, int64_t build_id, const struct id_map *wanted,
                        inclusion_list *inclusions);
