/* One side of a comparison: its builds, in terms that do not depend on where they were checked out.
 */
#pragma once

#include "store/builds.h"
#include "store/entries.h"

/* The same unit in all of a side's builds. */
struct side_unit {
	struct unit_facts facts; /* from the newest build */
	const char *key;         /* equal for the same unit on the other side */
	int64_t *cpu_by_build;   /* wall time in an import; UNKNOWN where a build lacks it or hit a
	                           cache */
	double cpu_us;           /* the mean of those */
	text_list flags;
};

struct diff_side {
	struct store *store;
	VEC(const struct build *) builds; /* newest first; more than one are repeats */
	struct arena *arena;
	MAP(struct side_unit) units; /* by key */
	size_t unusable; /* compiles in the newest build that failed, or were cache hits */

	MAP(const char *) portable_words; /* by a word of its commands */
	struct id_map portable_ids;       /* name id and kind to an id in the shared interner */
};

/* Set the first three fields, and zero the rest. */
void diff_side_load(struct diff_side *side);
void diff_side_release(struct diff_side *side);

/*
 * A stored name's id in `shared`. Paths lose the build's root and folder; other names lose
 * generated numbers and lambdas' places.
 */
uint32_t diff_side_portable_id(struct diff_side *side, struct interner *shared, enum kind kind,
                               int64_t name_id);
