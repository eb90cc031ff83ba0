#include "store/cache.h"

#include "store/db.h"

#include <stdlib.h>

static int64_t last_step(struct store *store, int64_t build_id)
{
	return db_run(store, "SELECT max(id) FROM invocation WHERE build_id = ?", "i", build_id);
}

bool store_cache_find(struct store *store, int64_t build_id, int64_t key, struct unpacker *in)
{
	VEC_EACH(answer, &store->pending_answers) {
		if (answer->build_id == build_id && answer->key == key) {
			*in = unpacker_of(answer->bytes.data, answer->bytes.length);
			return true;
		}
	}
	if (store->mode == STORE_FOREIGN)
		return false;
	sqlite3_stmt *query = db_query(
	        store, "SELECT bytes FROM answer WHERE build_id = ? AND key = ? AND last_step = ?",
	        "iii", build_id, key, last_step(store, build_id));
	if (!db_step(store, query))
		return false;
	struct blob bytes = db_blob(query, 0);
	*in = unpacker_of(bytes.bytes, bytes.length);
	return true;
}

void store_cache_keep(struct store *store, int64_t build_id, int64_t key, struct buf *bytes)
{
	struct pending answer = {build_id, key, last_step(store, build_id), *bytes};
	VEC_ADD(&store->pending_answers, answer);
	*bytes = (struct buf){0};
}

/* The cache is only a convenience: a busy or read-only database goes without. */
void db_save_cache(struct store *store)
{
	struct err ignored;
	if (store->failed || store->mode != STORE_READ ||
	    !(store->pending_totals.count + store->pending_answers.count))
		return;
	db_reset_queries(store);
	db_script(store, "COMMIT; PRAGMA query_only = OFF");
	sqlite3_busy_timeout(store->db, 0);
	store_begin(store);
	VEC_EACH(total, &store->pending_totals)
		db_run(store,
		       "INSERT OR REPLACE INTO total SELECT id, ?2, ?3, ?4 FROM build WHERE id = "
		       "?1",
		       "iiib", total->build_id, total->key, total->last_id,
		       (struct blob){total->bytes.data, total->bytes.length});
	VEC_EACH(answer, &store->pending_answers)
		db_run(store,
		       "INSERT OR REPLACE INTO answer SELECT id, ?2, ?3, ?4 FROM build WHERE id = "
		       "?1",
		       "iiib", answer->build_id, answer->key, answer->last_id,
		       (struct blob){answer->bytes.data, answer->bytes.length});
	store_commit(store, &ignored);
}

void db_release_cache(struct store *store)
{
	VEC_EACH(total, &store->pending_totals)
		buf_release(&total->bytes);
	VEC_EACH(answer, &store->pending_answers)
		buf_release(&answer->bytes);
	VEC_RELEASE(&store->pending_totals);
	VEC_RELEASE(&store->pending_answers);
}
