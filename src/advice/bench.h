/* A scratch folder in which recorded compiles are run again, and timed. */
#pragma once

#include "advice/survey.h"
#include "prove/mirror.h"

/* Set `survey`, and zero the rest. */
struct bench {
	const struct survey *survey;
	const char *folder;
	size_t names; /* given out so far */
};

struct compile {
	const struct surveyed_unit *unit; /* whose flags and folder it takes */
	const char *source;
	const char *language;       /* for -x; NULL: as recorded */
	const char *output;         /* NULL: one that is thrown away */
	const char *first_flags[2]; /* each may be NULL */
	struct mirror *mirror;      /* through which it sees the sources, or NULL */
};

bool bench_open(struct bench *bench, struct err *err);
void bench_close(struct bench *bench);
/* Has the user asked to stop? Then nothing more runs, and bench_close() ends the process. */
bool bench_is_interrupted(void);
/* A new path in the folder. */
const char *bench_path(struct bench *bench, const char *name);
/* NULL on failure. */
const char *bench_write(struct bench *bench, const char *name, const char *content,
                        struct err *err);
/* Returns its CPU time; or UNKNOWN, with the compiler's first error in `*complaint`. */
int64_t bench_run(struct bench *bench, const struct compile *compile, const char **complaint);

struct lap {
	int64_t cpu_us; /* UNKNOWN if a compile failed */
	const char *complaint;
};

/*
 * Runs `one` while `others` run in turn, all on one core. The kernel then switches between the two
 * sides every few milliseconds, so both meet the same machine: equal work agrees to 1%, where runs
 * in turn can differ by a third.
 */
void bench_race(struct bench *bench, const struct compile *one, const struct compile *others,
                size_t count, struct lap laps[2]);
