/*
 * Keeps a fault or lack of memory inside btprof from reaching the build. Before the command has
 * started, the process becomes the bare command. From then on, it waits and ends as the command
 * does.
 */
#pragma once

#include "store/location.h"

/*
 * The arguments must last for good. A NULL `program` is argv[0]. `location` may be NULL, or be
 * filled in later.
 */
void guard_start(const char *program, char *const *argv, const struct location *location);
/* Gives up recording on purpose, and becomes the bare command. */
_Noreturn void guard_exec_bare(void);
