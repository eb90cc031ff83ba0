/*
 * Answers that took long to work out, kept in the database. Each is valid until its build gets
 * another step. They are written when the store is closed, so that a query never holds the write
 * lock while it works.
 */
#pragma once

#include "base/pack.h"
#include "store/store.h"

/* Keys are in the database: only ever add to the end. Each may have a number added to it. */
enum cache_key {
	CACHE_SUMS = 1,
	CACHE_GAPS,
	CACHE_UNSEEN_OBJECTS,
	CACHE_OPAQUE_STEPS,
	CACHE_RANKING = 100, /* plus the kind */
};

/* `*in` is valid until the next call. */
bool store_cache_find(struct store *store, int64_t build_id, int64_t key, struct unpacker *in);
/* Takes over `bytes`. */
void store_cache_keep(struct store *store, int64_t build_id, int64_t key, struct buf *bytes);
