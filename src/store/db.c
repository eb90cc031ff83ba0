#include "store/db.h"

#include "base/hash.h"
#include "base/text.h"

#include <stdarg.h>
#include <string.h>

enum {
	NAME_CACHE_BYTES = 16 << 20
};

void db_fail(struct store *store)
{
	if (store->failed)
		return;
	int code = sqlite3_errcode(store->db) & 0xff;
	int cause = sqlite3_system_errno(store->db);
	store->failed = true;
	store->busy = code == SQLITE_BUSY || code == SQLITE_LOCKED;
	if (code == SQLITE_NOTADB)
		err_write(&store->err, "'%s' is not a btprof database, or its start is damaged",
		          store->path);
	else if (sqlite3_extended_errcode(store->db) == SQLITE_READONLY_ROLLBACK)
		err_write(&store->err,
		          "'%s' was left in the middle of a write; `sqlite3 FILE .tables` undoes "
		          "that, "
		          "by the -journal file beside it",
		          store->path);
	else if ((code == SQLITE_CANTOPEN || code == SQLITE_IOERR) && cause)
		err_write(&store->err, "database '%s': %s (%s)", store->path,
		          sqlite3_errmsg(store->db), strerror(cause));
	else
		err_write(&store->err, "database '%s': %s", store->path, sqlite3_errmsg(store->db));
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
	VEC_EACH(prepared, &store->prepared) {
		if (prepared->sql == sql) {
			sqlite3_reset(prepared->statement);
			return prepared->statement;
		}
	}
	sqlite3_stmt *statement = NULL;
	if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK)
		db_fail(store);
	else
		VEC_ADD(&store->prepared, (struct prepared){sql, statement});
	return statement;
}

/* Readers in other languages refuse text that is not UTF-8, and file names need not be. */
static int bind_text(sqlite3_stmt *query, int index, const char *text)
{
	if (!text || utf8_valid(text))
		return sqlite3_bind_text(query, index, text, -1, SQLITE_STATIC);
	struct buf repaired = {0};
	utf8_add_repaired(&repaired, text);
	return sqlite3_bind_text(query, index, repaired.data, -1, free);
}

static int bind_number(sqlite3_stmt *query, int index, char type, int64_t value)
{
	bool is_null = (type == 'u' && value < 0) || (type == 'z' && !value);
	return is_null ? sqlite3_bind_null(query, index) : sqlite3_bind_int64(query, index, value);
}

static int bind_blob(sqlite3_stmt *query, int index, struct blob blob)
{
	return sqlite3_bind_blob64(query, index, blob.length ? blob.bytes : "", blob.length,
	                           SQLITE_STATIC);
}

sqlite3_stmt *db_query(struct store *store, const char *sql, const char *types, ...)
{
	sqlite3_stmt *query = !store || store->failed ? NULL : prepare(store, sql);
	int result = SQLITE_OK;
	va_list args;
	va_start(args, types);
	for (int i = 0; query && types[i] && result == SQLITE_OK; i++) {
		if (types[i] == 'v')
			result = sqlite3_bind_text(query, i + 1, va_arg(args, const char *), -1,
			                           SQLITE_STATIC);
		else if (types[i] == 't')
			result = bind_text(query, i + 1, va_arg(args, const char *));
		else if (types[i] == 'b')
			result = bind_blob(query, i + 1, va_arg(args, struct blob));
		else
			result = bind_number(query, i + 1, types[i], va_arg(args, int64_t));
	}
	va_end(args);
	if (result != SQLITE_OK)
		db_fail(store);
	return query && !store->failed ? query : NULL;
}

bool db_step(struct store *store, sqlite3_stmt *query)
{
	if (!query || store->failed)
		return false;
	int result = sqlite3_step(query);
	if (result != SQLITE_ROW && result != SQLITE_DONE)
		db_fail(store);
	return result == SQLITE_ROW;
}

int64_t db_finish(struct store *store, sqlite3_stmt *query)
{
	int64_t value = 0;
	while (db_step(store, query))
		value = db_int(query, 0);
	return value;
}

void db_script(struct store *store, const char *sql)
{
	if (!store->failed && sqlite3_exec(store->db, sql, NULL, NULL, NULL) != SQLITE_OK)
		db_fail(store);
}

int64_t db_inserted_id(struct store *store)
{
	return sqlite3_last_insert_rowid(store->db);
}

int64_t db_int(sqlite3_stmt *query, int column)
{
	return sqlite3_column_int64(query, column);
}

int64_t db_optional(sqlite3_stmt *query, int column)
{
	return sqlite3_column_type(query, column) == SQLITE_NULL ? UNKNOWN : db_int(query, column);
}

const char *db_text(sqlite3_stmt *query, int column)
{
	return (const char *)sqlite3_column_text(query, column);
}

char *db_copy_text(sqlite3_stmt *query, int column, struct arena *arena)
{
	return arena_text(arena, db_text(query, column));
}

const char *db_required_text(sqlite3_stmt *query, int column, struct arena *arena)
{
	return db_text(query, column) ? db_copy_text(query, column, arena) : "";
}

struct blob db_blob(sqlite3_stmt *query, int column)
{
	const void *bytes = sqlite3_column_blob(query, column);
	return (struct blob){bytes, (size_t)sqlite3_column_bytes(query, column)};
}

void db_reset_queries(struct store *store)
{
	VEC_EACH(prepared, &store->prepared)
		sqlite3_reset(prepared->statement);
}

void db_forget_names(struct store *store)
{
	intern_release(&store->names);
	store->name_ids.count = 0;
}

void db_name_ids(struct blob names, id_list *ids)
{
	struct unpacker in = unpacker_of(names.bytes, names.length);
	for (uint64_t id = 0; unpack_has_more(&in);)
		VEC_ADD(ids, (int64_t)(id += (uint64_t)unpack_int(&in)));
}

int64_t db_name_id(struct store *store, const char *text)
{
	if (!text)
		return 0;
	if (store->names.key_bytes > NAME_CACHE_BYTES)
		db_forget_names(store);
	uint32_t seen = intern_text(&store->names, text);
	if (seen <= store->name_ids.count)
		return store->name_ids.items[seen - 1];

	struct buf valid = {0};
	if (!utf8_valid(text)) {
		utf8_add_repaired(&valid, text);
		text = valid.data;
	}
	int64_t hash = (int32_t)hash_text(text);
	int64_t id =
	        db_run(store, "SELECT id FROM name WHERE hash = ? AND text = ?", "iv", hash, text);
	if (!id) {
		db_run(store, "INSERT INTO name (hash, text) VALUES (?, ?)", "iv", hash, text);
		id = db_inserted_id(store);
	}
	VEC_ADD(&store->name_ids, id);
	buf_release(&valid);
	return id;
}
