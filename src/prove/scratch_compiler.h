/*
 * Runs recorded compiles again, and times them, without touching the user's files. All output goes
 * to a scratch folder, and where the kernel has Landlock nothing else can be written. To try an
 * edit, a compile sees the sources through symlink_tree.h.
 */
#pragma once

#include "os/channel.h"
#include "prove/symlink_tree.h"
#include "toolchain/compile_flags.h"

enum {
	LONGEST_COMPLAINT = 300
};

struct scratch_compiler {
	struct arena *arena;
	const char *folder;
	size_t names; /* given out so far */
};

struct compile {
	const struct compile_flags *flags;
	const char *folder; /* where it runs */
	const char *source;
	const char *language;          /* for -x */
	const char *output;            /* NULL: one that is thrown away */
	const char *first_flags[2];    /* each may be NULL */
	const char *const *last_flags; /* they end in NULL; or NULL */
	struct symlink_tree *tree;     /* through which it sees the sources, or NULL */
	struct channel *out;           /* for its stdout, or NULL */
	const char *messages;          /* a file for its stderr, or NULL */
};

bool scratch_open(struct scratch_compiler *compiler, struct arena *arena, struct err *err);
void scratch_close(struct scratch_compiler *compiler);
/* Has the user asked to stop? Then nothing more runs, and scratch_close() ends the process. */
bool scratch_is_interrupted(void);
/* For a caller that has an answer all the same: Ctrl-C is then no reason to end the process. */
void scratch_forget_interrupt(void);
/* Keeps this process and its compiles to one of the cores that it may use. */
void scratch_take_core(size_t index);
/* A new path in the folder, which no forked copy of this process gives out. */
const char *scratch_path(struct scratch_compiler *compiler, const char *name);
/* NULL on failure. */
const char *scratch_write(struct scratch_compiler *compiler, const char *name, const char *content,
                          struct err *err);
/* Returns its CPU time; or UNKNOWN, with the compiler's first error in `*complaint`. */
int64_t scratch_run(struct scratch_compiler *compiler, const struct compile *compile,
                    const char **complaint);

struct cpu_result {
	int64_t cpu_us; /* UNKNOWN if a compile failed */
	const char *complaint;
};

/*
 * Runs `one` while `others` run in turn, all on one core, and ends those if it fails. The kernel
 * then switches between the two sides every few milliseconds, so both meet the same machine: equal
 * work agrees to 1%, where runs in turn can differ by a third.
 */
void scratch_run_pair(struct scratch_compiler *compiler, const struct compile *one,
                      const struct compile *others, size_t count, struct cpu_result results[2]);
