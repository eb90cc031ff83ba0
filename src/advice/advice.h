/* What to change, and what that will save. docs/advice.md explains each model. */
#pragma once

#include "advice/unit_work.h"

enum advice_kind {
	ADVICE_PCH,
	ADVICE_INCLUDE,
	ADVICE_EXTERN_TEMPLATE,
	ADVICE_UNITY,
	ADVICE_SPLIT,
	ADVICE_SCHEDULE,
	ADVICE_KIND_COUNT
};
extern const char *const advice_kind_names[ADVICE_KIND_COUNT];

struct saving {
	size_t unit; /* among the grouped units */
	double us;   /* of CPU time */
};

struct precompiled {
	size_t group;
	text_list headers; /* as an #include names them */
	double building_us;
};

enum verification {
	NOT_VERIFIED,
	VERIFIED,
	UNVERIFIABLE
};

struct measurement {
	enum verification state;
	const char *why_not;
	size_t tried, measured;                          /* units */
	int64_t sample_predicted_us, sample_measured_us; /* for those that still compile */
	int64_t measured_us;                             /* scaled to all that the advice is for */
	text_list broken, errors; /* sources that no longer compile, and what each said */
};

struct advice {
	enum advice_kind kind;
	const char *name; /* what it is about: a file and line, a template */
	const char *action;
	text_list evidence, edits;  /* sentences; lines to type */
	VEC(struct saving) savings; /* by unit */
	double one_off_us;          /* what it adds to each clean build */
	bool saves_only_wall;       /* and then is ranked by that */
	bool is_warning;            /* shown whatever it saves */
	/* The work that it removes, to tell which advice overlaps. */
	struct interner files; /* by name id */
	bool removes_repeats;
	int64_t step_id;

	/* The change, as `verify` and `--write` need it. */
	VEC(struct precompiled) precompiled;
	const char *file;
	int64_t line;              /* to drop; 0 if the file needs a guard */
	const char *instantiation; /* as it follows `template` */
	size_t keeper;             /* the unit that is to hold its definition */
	int64_t rebuild_us[2];     /* of the typical unit alone, and of its batch */

	/* Filled by advice_make(). */
	int64_t predicted_us, cpu_us, wall_us;
	bool has_wall;
	double share;
	size_t alternative_to; /* the rank of better advice that removes the same work, or 0 */
	struct measurement measurement;
};

typedef VEC(struct advice *) advice_refs;

struct adviser {
	struct compile_groups compiles;
	struct timeline timeline;
	struct interner volatile_files;
	int64_t cpu_us;          /* what shares of CPU time are fractions of */
	VEC(struct advice) rows; /* the greatest saving first */
	text_list notes;
};

/* Strings live in `arena`. Release it even after a failure. */
bool advice_make(struct adviser *adviser, struct store *store, struct arena *arena,
                 const build_list *builds, const struct build *build, struct err *err);
void adviser_release(struct adviser *adviser);
/* "high", "medium" or "low". */
const char *advice_priority(const struct advice *advice);
/* Of unity advice: one past the last saving of the batch whose first is `first`. */
size_t advice_batch_end(const struct compile_groups *compiles, const struct advice *advice,
                        size_t first);
/* From the build's root, if it is under that. */
const char *advice_path(const struct adviser *adviser, const char *path);
