/*
 * Builds on their way to and from other machines. A build travels as a small database of its own:
 * this file packs and fetches those, and upload.h sends one. http.h is the client under both, and
 * clickhouse.h the one destination that takes rows instead.
 */
#pragma once

#include "query/chosen_build.h"
#include "remote/http.h"

/* Opens the database at the URL of `http`, as store_open_foreign() does. NULL on failure. */
struct store *database_download(struct http *http, struct err *err);
/* Writes the build to `path` as a database of its own. */
bool database_pack(const struct chosen_build *chosen, bool redacts, const char *path,
                   struct progress *progress, struct err *err);
/* A new, empty, private file, which the caller removes. NULL on failure. */
const char *database_make_scratch(struct arena *arena, struct err *err);
