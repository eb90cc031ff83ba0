#pragma once

#include "store/location.h"
#include "store/store.h"

struct pruning {
	id_list build_ids;
	int64_t most_bytes;                  /* to thin the other builds down to; or 0 */
	int64_t thinned, freed_bytes, bytes; /* out */
};

/*
 * Removes the builds, and all that only they used, in one transaction. Then it shrinks the file,
 * and tells `progress` if that has to wait. Wrappers leave their records in the spool meanwhile.
 */
bool store_prune(const struct location *location, struct pruning *pruning,
                 struct progress *progress, struct err *err);
