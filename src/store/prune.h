#pragma once

#include "store/store.h"

/* Removes the builds, and all that only they used, in one transaction. */
bool store_remove_builds(struct store *store, const id_list *build_ids, struct err *err);
/* Gives the free pages back to the file system. */
bool store_compact(struct store *store, struct err *err);
