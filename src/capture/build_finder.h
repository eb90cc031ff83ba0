/* Works out which build an invocation belongs to, from its environment and its ancestors. */
#pragma once

#include "store/record.h"

/* `command` is the invocation's own, which stands for a build that has no build tool. */
void build_find(struct build *build, struct arena *arena, const char *directory,
                const char *command);

/* The -j in MAKEFLAGS: 0 for no limit, 1 if there is none. */
int64_t build_jobs_in_makeflags(const char *makeflags);
/* The -j on a build tool's command line, or UNKNOWN. */
int64_t build_jobs_in_arguments(const text_list *words);
/* What the machine and the variables say of a build. It has a key only if BTPROF_BUILD names it. */
struct build build_described_here(struct arena *arena, const char *directory, const char *command);
/* For the build that this process records. */
const char *build_key_of_run(struct arena *arena);
/* Is its build tool or `btprof run` still alive? False if BTPROF_BUILD named it. */
bool build_is_running(struct arena *arena, const struct build *build);
/* Where a command that is typed in `directory` works: elsewhere, if it is like `make -C DIR`. */
const char *build_folder_of_command(struct arena *arena, const text_list *words,
                                    const char *directory);
