/* An open database. Failures are sticky: after one, calls do nothing, and store_ok() says why. */
#pragma once

#include "store/record.h"

struct store;

enum store_mode {
	STORE_READ,    /* sees one snapshot from open to close */
	STORE_WRITE,   /* creates the file if it is missing */
	STORE_BULK,    /* the same, with a larger cache */
	STORE_DRAFT,   /* a new file with no journal, to be thrown away after any failure */
	STORE_FOREIGN, /* as STORE_READ, but nothing is ever written */
};

struct store_failure {
	struct err err;
	bool is_busy; /* another program holds the lock; nothing is wrong with the file */
};

/* Makes SQLite quicker, for a program that has it to itself. Call it before all else here. */
void store_own_library(void);

/* Waits at most `timeout_ms` for any one lock. NULL on failure. */
struct store *store_open(const char *path, enum store_mode mode, int timeout_ms,
                         struct store_failure *failure);
/* As store_open_foreign(), unless it is the user's own live database. */
struct store *store_open_to_read(const char *path, struct err *err);
/*
 * For a file from elsewhere, which messages call `title`. All of it is read and checked first, and
 * its caches are not believed.
 */
struct store *store_open_foreign(const char *path, const char *title, struct err *err);
/* Accepts NULL. Drops a transaction that is open. */
void store_close(struct store *store);
/* Reports on adding up a large build's totals; 1 ends each such spell. */
void store_watch(struct store *store, void (*on_progress)(void *watcher, double fraction),
                 void *watcher);
bool store_ok(const struct store *store, struct err *err);
bool store_is_busy(const struct store *store);

void store_begin(struct store *store);
/* Rolls back instead after a failure. */
bool store_commit(struct store *store, struct err *err);
/* Does nothing if the record is there already. Returns the id of its build. */
int64_t store_add(struct store *store, const struct record *record);

struct store_health {
	int64_t bytes, builds;
	const char *journal_mode;
	const char *damage; /* SQLite's first complaint, or NULL */
};

int64_t store_size(struct store *store);
/* Reads the whole file. */
void store_check(struct store *store, struct arena *arena, struct store_health *health);
