#pragma once

#include "store/location.h"
#include "store/store.h"

/*
 * Removes the builds, and all that only they used, in one transaction. Then it shrinks the file,
 * and tells `progress` if that has to wait. Wrappers leave their records in the spool meanwhile.
 */
bool store_prune(const struct location *location, const id_list *build_ids,
                 struct progress *progress, int64_t *freed_bytes, struct err *err);
