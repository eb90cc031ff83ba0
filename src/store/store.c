/* Opening, creating and closing the database. */
#include "base/embed.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/db.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

EMBED_FILE(schema_sql, "schema/1.sql");

#define APPLICATION_ID 1651798118 /* "btpf" */
#define FORMAT 1
#define SPELLED(number) #number
#define PRAGMA_SET(name, number) "PRAGMA " name " = " SPELLED(number) ";"

static void create_schema(struct store *store)
{
	db_script(store, "BEGIN IMMEDIATE");
	if (!db_run(store, "PRAGMA application_id", "")) { /* unless someone else just did */
		db_script(store, PRAGMA_SET("application_id", APPLICATION_ID)
		                         PRAGMA_SET("user_version", FORMAT));
		db_script(store, schema_sql);
		for (int64_t kind = 0; kind < KIND_COUNT; kind++)
			db_run(store, "INSERT INTO kind VALUES (?, ?)", "it", kind,
			       kind_names[kind]);
	}
	db_script(store, "COMMIT");
}

/* WAL needs memory shared between all users of the file, which a network cannot give. */
static void choose_journal(struct store *store)
{
	const char *sql = file_is_on_network(store->path) ? "PRAGMA journal_mode = DELETE"
	                                                  : "PRAGMA journal_mode = WAL";
	sqlite3_exec(store->db, sql, NULL, NULL,
	             NULL); /* if the file is busy, the next writer tries */
}

static void refuse(struct store *store, const char *why)
{
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	err_write(&store->err, "'%s' %s", store->path, why);
	store->failed = true;
}

static void check_format(struct store *store, enum store_mode mode)
{
	int64_t application = db_run(store, "PRAGMA application_id", "");
	int64_t format = db_run(store, "PRAGMA user_version", "");
	bool is_empty =
	        !application && !format && !db_run(store, "SELECT count(*) FROM sqlite_master", "");
	if (store->failed)
		return;
	if (is_empty && mode == STORE_WRITE)
		create_schema(store);
	else if (is_empty)
		refuse(store, "is empty: nothing has been recorded in it");
	else if (application != APPLICATION_ID)
		refuse(store, "is some other program's database; btprof leaves it alone");
	else if (format != FORMAT)
		refuse(store, "was written by a newer btprof; upgrade to read it");
}

/* SQLite cannot read a WAL database in a read-only folder, unless told that it will not change. */
static bool is_sealed(struct arena *arena, const char *path)
{
	return (access(path_parent(arena, path), W_OK) || access(path, W_OK)) &&
	       !file_exists(arena_format(arena, "%s-wal", path));
}

static void open_connection(struct store *store, enum store_mode mode)
{
	struct arena arena = {0};
	struct buf uri = {0};
	buf_add_text(&uri, *store->path == '/' ? "file://" : "file:./");
	for (const char *c = store->path; *c; c++)
		buf_format(&uri, strchr("%?#", *c) ? "%%%02x" : "%c", *c);
	if (mode == STORE_READ && is_sealed(&arena, store->path))
		buf_add_text(&uri, "?immutable=1");
	if (sqlite3_open_v2(uri.data, &store->db,
	                    SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
	                    NULL) != SQLITE_OK)
		db_fail(store);
	buf_release(&uri);
	arena_release(&arena);
}

struct store *store_open(const char *path, enum store_mode mode, int patience_ms,
                         struct store_failure *failure)
{
	struct store *store = mem_alloc(1, sizeof(*store));
	store->path = memcpy(mem_alloc(strlen(path) + 1, 1), path, strlen(path));
	if (mode == STORE_WRITE) { /* SQLite would make it readable by all, and command lines hold
		                      secrets */
		int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		file_close(&fd);
	}
	/* SQLite would leave read-only helper files, which block writing for good. */
	if (mode == STORE_WRITE && access(path, W_OK))
		store->failed = !err_errno(&store->err, "cannot write the database '%s'", path);
	else
		open_connection(store, mode);
	if (!store->failed) {
		sqlite3_busy_timeout(store->db, patience_ms);
		sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
		check_format(store, mode);
	}
	if (!store->failed && mode == STORE_WRITE)
		choose_journal(store);
	db_script(store, "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000");
	if (mode == STORE_READ)
		db_script(store, "BEGIN");
	if (!store->failed)
		return store;
	*failure = (struct store_failure){store->err, store->busy};
	store_close(store);
	return NULL;
}

/* The cache is only a convenience: a busy or read-only database goes without. */
static void save_totals(struct store *store)
{
	struct err ignored;
	db_reset_queries(store);
	db_script(store, "COMMIT; PRAGMA query_only = OFF");
	sqlite3_busy_timeout(store->db, 0);
	store_begin(store);
	VEC_EACH(total, &store->pending_totals)
		db_run(store,
		       "INSERT OR REPLACE INTO total SELECT id, ?2, ?3, ?4 FROM build WHERE id = "
		       "?1",
		       "iiib", total->build_id, (int64_t)total->kind, total->last_unit_id,
		       (struct blob){total->entries.data, total->entries.length});
	store_commit(store, &ignored);
}

void store_close(struct store *store)
{
	if (!store)
		return;
	if (store->pending_totals.count && !store->failed)
		save_totals(store);
	VEC_EACH(total, &store->pending_totals)
		buf_release(&total->entries);
	VEC_EACH(prepared, &store->prepared)
		sqlite3_finalize(prepared->statement);
	sqlite3_close(store->db);
	db_forget_names(store);
	free(store->name_ids.items);
	free(store->pending_totals.items);
	free(store->prepared.items);
	free(store->path);
	free(store);
}

bool store_ok(const struct store *store, struct err *err)
{
	if (store->failed)
		*err = store->err;
	return !store->failed;
}

bool store_is_busy(const struct store *store)
{
	return store->busy;
}

void store_begin(struct store *store)
{
	db_forget_names(store); /* another writer may have pruned some */
	db_script(store, "BEGIN IMMEDIATE");
}

bool store_commit(struct store *store, struct err *err)
{
	db_reset_queries(store);
	db_script(store, "COMMIT");
	if (store->failed)
		sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
	return store_ok(store, err);
}

int64_t store_size(struct store *store)
{
	return db_run(store, "PRAGMA page_count", "") * db_run(store, "PRAGMA page_size", "");
}

static const char *first_text(struct store *store, struct arena *arena, const char *sql)
{
	sqlite3_stmt *query = db_query(store, sql, "");
	return db_step(store, query) ? db_copy_text(query, 0, arena) : NULL;
}

void store_check(struct store *store, struct arena *arena, struct store_health *health)
{
	health->bytes = store_size(store);
	health->builds = db_run(store, "SELECT count(*) FROM build", "");
	health->journal_mode = first_text(store, arena, "PRAGMA journal_mode");
	const char *verdict = first_text(store, arena, "PRAGMA quick_check(1)");
	health->damage = store->failed               ? arena_text(arena, store->err.text)
	                 : text_equal(verdict, "ok") ? NULL
	                                             : verdict;
}
