/* Makes a build from traces and logs that something else wrote. */
#pragma once

#include "base/map.h"
#include "store/store.h"

struct import_file {
	const char *path;
	int64_t size;
	bool was_named; /* rather than found in a folder: then it must hold something */
};

/* Set the first group of fields, and zero the rest. */
struct import {
	struct arena *arena;
	struct store *store; /* needed only for reading the files, inside a transaction */
	const char *label, *command, *directory;
	void *watcher;
	void (*on_progress)(void *watcher, double fraction);
	void (*on_problem)(void *watcher, const char *path, const char *problem);

	VEC(struct import_file) files;
	struct interner identities;
	int64_t total_bytes, done_bytes;

	int64_t build_id; /* 0 until something is imported */
	int64_t traces, reports;
	int64_t timed; /* units with a start time */
};

/* A file, or a folder to search. Fails if there is no such thing. */
bool import_add_path(struct import *import, const char *path, struct err *err);
void import_read_files(struct import *import);
void import_release(struct import *import);
