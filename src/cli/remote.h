/* What the commands that move builds between files and servers share. */
#pragma once

#include "cli/command.h"
#include "remote/http.h"
#include "view/progress.h"

/* Reads --timeout and --retries. It sends nothing. Close it even after a failure. */
bool remote_open(struct context *context, struct http *http, const char *url,
                 struct progress *progress, struct err *err);
/* A new, empty, private file, which the caller removes. NULL on failure. */
const char *remote_make_scratch(struct context *context, struct err *err);
/* Opens someone else's database, from a path or a URL, and leaves it as it is. NULL on failure. */
struct store *remote_open_database(struct context *context, const char *name, struct err *err);
/* Writes the context's build to `path` as a database of its own, redacted if the user asked. */
bool remote_pack_build(struct context *context, const char *path, struct err *err);
/* For `on_progress`, with a `struct progress`. */
void remote_show_progress(void *progress, double fraction);
