/*
 * Did the build get slower, and why? CPU time alone is too noisy to say, so a change is detected by
 * what is stable between identical builds, and only then sized by time. Repeats give a second way
 * in.
 *
 * side.h loads each side, and diff.c pairs their units. pair.c looks inside each pair for what
 * changed, verdict.h does the statistics on plain numbers, and causes.h puts the result into words.
 */
#pragma once

#include "diff/side.h"

enum side {
	OLD,
	NEW
};
enum verdict {
	VERDICT_SAME,
	VERDICT_SLOWER,
	VERDICT_FASTER
};

/* Why a unit counts as changed. */
enum sign {
	SIGN_INCLUDES = 1,
	SIGN_MEMORY = 2,
	SIGN_FLAGS = 4,
	SIGN_COMPILER = 8,
	SIGN_TEMPLATES = 16,
	SIGN_INSTRUCTIONS = 32
};

struct unit_pair {
	const struct side_unit *units[2];
	unsigned signs;
	int evidence; /* 1 if a stable sign points to more work, -1 if to less */
};

struct diff_row {
	enum kind kind;
	const char *name;
	int64_t us[2];
	int64_t delta_us;   /* with the machine's drift taken out */
	const char *change; /* "added", "removed" or NULL */
	bool is_significant;
	enum basis basis;
};

struct diff_cause {
	const char *kind; /* include, template, flags or compiler */
	const char *text;
	int64_t units, delta_us;
	int64_t moved_us; /* of an include: the time below it that only moved from, or to, other
	                     includes */
};

struct diff {
	struct diff_side sides[2];
	struct arena *arena;
	VEC(struct unit_pair) pairs;
	struct interner names; /* portable names, shared by the sides */
	size_t changed;

	double drift; /* how much slower the machine was for NEW, going by work that did not change
	               */
	const char *drift_source; /* NULL if there was no such work */
	int64_t cpu_us[2];
	int64_t delta_us;
	double change; /* as a fraction of the old CPU time */
	bool has_interval;
	double interval[2]; /* of the raw change, at 99%, from repeats */
	enum verdict verdict;

	VEC(struct diff_row) rows;     /* significant ones first, then by the size of the change */
	VEC(struct diff_cause) causes; /* likewise by size */
	text_list warnings;
};

/* A zeroed diff is empty. This follows diff_side_init() of both its sides. */
bool diff_make(struct diff *diff, struct err *err);
void diff_release(struct diff *diff);
