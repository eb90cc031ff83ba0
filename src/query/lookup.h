/* Finds the one entry that a part of a name stands for. */
#pragma once

#include "query/ranking.h"

struct entry {
	enum kind kind;
	struct rank_row row; /* with all figures 0 for a header that was included but too quick to
	                        be seen */
};

/* `kind` may be KIND_COUNT, for any. If several entries match, the error lists them. */
bool lookup_entry(struct entry *entry, struct store *store, struct arena *arena,
                  const struct build *build, int64_t work_us, enum kind kind, const char *part,
                  struct err *err);
