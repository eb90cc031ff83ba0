/* A build's C and C++ units, sorted into groups that share their flags and batches that could
 * merge. */
#pragma once

#include "schedule/timeline.h"
#include "store/entries.h"
#include "toolchain/family.h"
#include "toolchain/recipe.h"

struct surveyed_unit {
	struct unit_facts facts;
	int64_t cpu_us;     /* its wall time in an import */
	const char *folder; /* where it was compiled */
	size_t group;
	uint64_t destination; /* equal for objects that go into the same programs and libraries */
	size_t batch;
	size_t model; /* the unit whose events stand for it: itself, unless the build is huge */
};

/* Units that one precompiled header could serve. They are consecutive, and so are their batches. */
struct group {
	struct recipe recipe;
	const struct family *family;
	const char *folder;    /* where the first of them was compiled */
	const char *target;    /* of CMake, or NULL */
	uint64_t flags;        /* a hash; equal for groups that differ only in their target */
	uint64_t early_macros; /* see source_early_macros() */
	bool is_cxx;
	size_t first, count;
	int64_t cpu_us;
};

struct survey {
	struct store *store;
	struct arena *arena;
	const struct build *build;
	const struct timeline *timeline; /* NULL if the build has none */
	int64_t slots;                   /* how many jobs really ran side by side */
	VEC(struct surveyed_unit) units;
	VEC(struct group) groups;
	size_t examined; /* units that are their own model */
};

/* Set the first four, and zero the rest. */
void survey_make(struct survey *survey);
void survey_release(struct survey *survey);
/* One past the last unit of the batch that starts at `first`. */
size_t survey_batch_end(const struct survey *survey, size_t first);
/* The content of a file that the build read; NULL if it is gone, or was on another machine. */
const char *survey_read(const struct survey *survey, struct arena *arena, const char *path);
