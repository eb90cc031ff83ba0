/* Opening, creating and closing the database. */
#include "base/embed.h"
#include "base/file.h"
#include "base/text.h"
#include "store/db.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

EMBED_FILE(schema_sql, "schema/1.sql");

#define APPLICATION_ID 1651798118 /* "btpf" */
#define FORMAT 1
#define SPELLED(number) #number
#define PRAGMA_SET(name, number) "PRAGMA " name " = " SPELLED(number) ";"

enum {
	READER_TIMEOUT_MS = 5000
};

static bool writes(enum store_mode mode)
{
	return mode == STORE_WRITE || mode == STORE_BULK || mode == STORE_DRAFT;
}

void store_own_library(void)
{
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
}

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

/* A view in the place of a table could run without end. Statistics and indexes of the user's own do
 * no harm. */
static bool has_our_schema(struct store *store)
{
	int64_t missing = 0;
	for (const char *at = schema_sql; (at = strstr(at, "\nCREATE ")); at++)
		missing++;
	sqlite3_stmt *query =
	        db_query(store, "SELECT DISTINCT sql FROM sqlite_master WHERE sql IS NOT NULL", "");
	while (db_step(store, query)) {
		const char *found = strstr(schema_sql, db_text(query, 0));
		missing -= found && found > schema_sql && found[-1] == '\n' &&
		           found[strlen(db_text(query, 0))] == ';';
	}
	return !missing;
}

static void check_format(struct store *store, enum store_mode mode)
{
	int64_t application = db_run(store, "PRAGMA application_id", "");
	int64_t format = db_run(store, "PRAGMA user_version", "");
	bool is_empty =
	        !application && !format && !db_run(store, "SELECT count(*) FROM sqlite_master", "");
	if (store->failed)
		return;
	if (is_empty && writes(mode))
		create_schema(store);
	else if (is_empty)
		refuse(store, "is empty: nothing has been recorded in it");
	else if (application != APPLICATION_ID)
		refuse(store, "is some other program's database; btprof leaves it alone");
	else if (format != FORMAT)
		refuse(store, "was written by a newer btprof; upgrade to read it");
	else if (!has_our_schema(store) && !store->failed)
		refuse(store, "is damaged: its tables are not those of btprof");
}

/*
 * Even to read, SQLite would create helper files beside the database. Those that are there belong
 * to a writer, and are used as they are. With none there is no lock to take.
 */
static const char *foreign_parameters(struct store *store, const char *path)
{
	struct arena arena = {0};
	bool has_log = file_exists(arena_format(&arena, "%s-wal", path));
	bool has_index = file_exists(arena_format(&arena, "%s-shm", path));
	bool has_journal = file_exists(arena_format(&arena, "%s-journal", path));
	arena_release(&arena);
	if (has_log ? has_index : has_journal)
		return "?readonly_shm=1";
	if (!stat(path, &store->unlocked_status))
		store->unlocked_path = memcpy(mem_alloc(strlen(path) + 1, 1), path, strlen(path));
	return has_log ? "?vfs=unix-none" : "?immutable=1";
}

static void open_connection(struct store *store, const char *path, enum store_mode mode)
{
	struct buf uri = {0};
	buf_add_text(&uri, *path == '/' ? "file://" : "file:./");
	for (const char *c = path; *c; c++)
		buf_format(&uri, strchr("%?#", *c) ? "%%%02x" : "%c", *c);
	if (mode == STORE_FOREIGN)
		buf_add_text(&uri, foreign_parameters(store, path));
	if (sqlite3_open_v2(uri.data, &store->db,
	                    (mode == STORE_FOREIGN ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
	                            SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
	                    NULL) != SQLITE_OK)
		db_fail(store);
	if (store->unlocked_path) /* then the log's index is kept in our own memory */
		db_script(store, "PRAGMA locking_mode = EXCLUSIVE");
	buf_release(&uri);
}

static struct store *open_titled(const char *path, const char *title, enum store_mode mode,
                                 int timeout_ms, struct store_failure *failure)
{
	struct store *store = mem_alloc(1, sizeof(*store));
	store->path = memcpy(mem_alloc(strlen(title) + 1, 1), title, strlen(title));
	store->mode = mode;
	if (writes(mode)) { /* SQLite would make it readable by all, and command lines hold
		                      secrets */
		int fd = file_create(path, O_WRONLY);
		file_close(&fd);
	}
	/* SQLite would leave read-only helper files, which block writing for good. */
	if (writes(mode) && access(path, W_OK))
		store->failed = !err_errno(&store->err, "cannot write the database '%s'", path);
	else
		open_connection(store, path, mode);
	if (!store->failed) {
		sqlite3_busy_timeout(store->db, timeout_ms);
		sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
		sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
		sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, mode != STORE_DRAFT, NULL);
		sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
		                  mode == STORE_FOREIGN, NULL);
		check_format(store, mode);
	}
	if (!store->failed && writes(mode) && mode != STORE_DRAFT)
		choose_journal(store);
	db_script(store, "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000");
	if (mode == STORE_BULK)
		db_script(store, "PRAGMA cache_size = -32000");
	if (mode == STORE_DRAFT)
		db_script(store, "PRAGMA journal_mode = OFF");
	if (!writes(mode))
		db_script(store, "BEGIN");
	if (!store->failed)
		return store;
	*failure = (struct store_failure){store->err, store->busy};
	store_close(store);
	return NULL;
}

struct store *store_open(const char *path, enum store_mode mode, int timeout_ms,
                         struct store_failure *failure)
{
	return open_titled(path, path, mode, timeout_ms, failure);
}

struct store *db_open_existing(const char *path, const char *title, enum store_mode mode,
                               struct err *err)
{
	struct store_failure failure;
	struct stat status;
	struct store *store = NULL;
	if (stat(path, &status))
		err_write_errno(err, "cannot open the database '%s'", title);
	else if (!S_ISREG(status.st_mode))
		err_write(err, "'%s' is not a file, so it cannot be the database", title);
	else if (!(store = open_titled(path, title, mode, READER_TIMEOUT_MS, &failure)))
		*err = failure.err;
	return store;
}

void store_close(struct store *store)
{
	if (!store)
		return;
	db_save_cache(store);
	db_release_cache(store);
	VEC_EACH(prepared, &store->prepared)
		sqlite3_finalize(prepared->statement);
	sqlite3_close(store->db);
	db_forget_names(store);
	VEC_RELEASE(&store->name_ids);
	VEC_RELEASE(&store->cached_edges);
	id_map_release(&store->cached_lists);
	VEC_RELEASE(&store->prepared);
	free(store->path);
	free(store->unlocked_path);
	free(store);
}

void store_watch(struct store *store, void (*on_progress)(void *watcher, double fraction),
                 void *watcher)
{
	store->on_progress = on_progress;
	store->watcher = watcher;
}

bool store_ok(const struct store *store, struct err *err)
{
	struct stat now;
	const struct stat *then = &store->unlocked_status;
	if (store->unlocked_path && !stat(store->unlocked_path, &now) &&
	    now.st_ino == then->st_ino &&
	    (now.st_size != then->st_size || file_mtime_us(&now) != file_mtime_us(then)))
		return err_set(err, "'%s' changed while it was being read; try again", store->path);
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
