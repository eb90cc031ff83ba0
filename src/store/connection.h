/* The first half of opening a store. Only this folder includes it. */
#pragma once

#include "store/db.h"

/* Opens the file, and gives its format. The store may have failed, and must be closed all the same.
 */
struct store *db_connect(const char *path, const char *title, enum store_mode mode, int timeout_ms,
                         struct progress *progress, int *format);
/* The second half, once the format is the present one. Closes a store that has failed, and gives
 * NULL. */
struct store *db_make_ready(struct store *store, struct err *err);
