/* The questions of btprof.h. They are answered by the code that the commands use. */
#include "api/rows.h"

#include "base/choice.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "query/build_ref.h"
#include "store/spool.h"
#include "view/rows.h"

#include <stdlib.h>

#define OUT_OF_MEMORY "out of memory"

struct btprof_db {
	struct arena arena;
	struct store *store;
	build_list builds;
	const char *directory;
	struct err err;
	bool is_broken; /* memory ran out in the middle of a call */
};

struct request {
	const char *path, *build, *kind, *sort;
	size_t limit;
	btprof_rows *rows;
};

typedef bool (*action)(btprof_db *db, const struct request *request);

/* What the action had allocated for itself is lost if memory runs out. */
static bool attempt(btprof_db *db, action act, const struct request *request)
{
	jmp_buf escape;
	if (db->is_broken || setjmp(escape)) {
		mem_escape_to(NULL);
		db->is_broken = true;
		return err_set(&db->err, OUT_OF_MEMORY);
	}
	mem_escape_to(&escape);
	bool ok = act(db, request);
	mem_escape_to(NULL);
	if (ok)
		*db->err.text = '\0';
	return ok;
}

const char *btprof_version(void)
{
	return VERSION;
}

static bool open_database(btprof_db *db, const struct request *request)
{
	struct location location;
	struct spool_state spool;
	if (!(db->directory = path_current(&db->arena)))
		return err_errno(&db->err, "cannot find the current folder");
	if (!location_find(&location, &db->arena, request->path, db->directory, &db->err))
		return false;
	/* Records that cannot be stored yet stay in the spool, and the rest can still be read. */
	spool_drain_all(&location, &spool, &db->err);
	if (!(db->store = store_open_to_read(location.database, &db->err)))
		return false;
	store_list_builds(db->store, &db->arena, &db->builds);
	return store_ok(db->store, &db->err);
}

bool btprof_open(const char *path, btprof_db **db)
{
	*db = calloc(1, sizeof(**db));
	return *db && attempt(*db, open_database, &(struct request){.path = path});
}

static bool close_store(btprof_db *db, const struct request *request)
{
	(void)request;
	store_close(db->store);
	return true;
}

void btprof_close(btprof_db *db)
{
	if (!db)
		return;
	db->is_broken = false;
	attempt(db, close_store, NULL);
	VEC_RELEASE(&db->builds);
	arena_release(&db->arena);
	free(db);
}

const char *btprof_error(const btprof_db *db)
{
	return db ? db->err.text : OUT_OF_MEMORY;
}

static btprof_rows *ask(btprof_db *db, action act, struct request request)
{
	if (!db || !db->store)
		return NULL;
	if (!(request.rows = calloc(1, sizeof(*request.rows))))
		err_write(&db->err, OUT_OF_MEMORY);
	else if (attempt(db, act, &request) && store_ok(db->store, &db->err))
		return request.rows;
	btprof_rows_free(request.rows);
	return NULL;
}

static const struct build *choose_build(btprof_db *db, const char *ref)
{
	struct build_choice choice;
	if (!db->builds.count) {
		err_write(&db->err, "no build is recorded");
		return NULL;
	}
	return build_ref_resolve(&db->builds, ref, db->directory, &choice, &db->err) ? choice.build
	                                                                             : NULL;
}

static bool list_builds(btprof_db *db, const struct request *request)
{
	struct arena *arena = &request->rows->arena;
	struct build_sums sums = {0};
	build_list builds = {0};
	/* Read again, so that the strings outlive the database. */
	store_list_builds(db->store, arena, &builds);
	rows_add_build(&request->rows->table, arena, &(struct build){0}, &sums);
	table_clear(&request->rows->table);
	VEC_EACH(build, &builds) {
		store_sum_build(db->store, arena, build->id, &sums);
		rows_add_build(&request->rows->table, arena, build, &sums);
	}
	VEC_RELEASE(&builds);
	return true;
}

btprof_rows *btprof_builds(btprof_db *db)
{
	return ask(db, list_builds, (struct request){0});
}

static bool rank(btprof_db *db, const struct request *request)
{
	struct arena *arena = &request->rows->arena;
	struct build_sums sums;
	struct ranking ranking = {0};
	int kind = KIND_TU;
	int sort = SORT_TOTAL;
	const struct build *build = choose_build(db, request->build);
	if (!build ||
	    !choice_read(request->kind, "KIND", kind_names, KIND_COUNT, &kind, &db->err) ||
	    !choice_read(request->sort, "sort KEY", sort_key_names, SORT_KEY_COUNT, &sort,
	                 &db->err))
		return false;
	struct rank_query query = {
	        .kind = (enum kind)kind, .sort = (enum sort_key)sort, .limit = request->limit};
	store_sum_build(db->store, arena, build->id, &sums);
	bool ok = ranking_make(&ranking, db->store, arena, build, sums.work_us, &query, &db->err);
	rows_add_ranking(&request->rows->table, arena, &ranking,
	                 &(struct rank_view){.kind = query.kind, .sort = query.sort});
	ranking_release(&ranking);
	return ok;
}

btprof_rows *btprof_top(btprof_db *db, const char *build, const char *kind, const char *sort,
                        size_t limit)
{
	return ask(db, rank,
	           (struct request){.build = build, .kind = kind, .sort = sort, .limit = limit});
}

static bool list_invocations(btprof_db *db, const struct request *request)
{
	struct sql_result result = {0};
	const struct build *build = choose_build(db, request->build);
	bool ok = build &&
	          user_sql_run(
	                  db->store, &request->rows->arena,
	                  "SELECT * FROM invocations WHERE build_id = :build ORDER BY start_us, id",
	                  build->id, &result, &db->err);
	rows_take_result(&request->rows->table, &result);
	return ok;
}

btprof_rows *btprof_invocations(btprof_db *db, const char *build)
{
	return ask(db, list_invocations, (struct request){.build = build});
}
