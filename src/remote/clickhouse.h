/* Sends a build to ClickHouse. schema/clickhouse.sql says how it is kept whole, and kept once. */
#pragma once

#include "remote/http.h"
#include "store/builds.h"

struct clickhouse_upload {
	struct http *http;
	struct store *store;
	const struct build *build;
	bool is_redacted;
	void (*on_progress)(void *watcher, double fraction);
	void *watcher;
	/* Out. */
	bool was_there;
	int64_t sent_rows, sent_bytes;
};

bool clickhouse_send(struct clickhouse_upload *upload, struct err *err);
