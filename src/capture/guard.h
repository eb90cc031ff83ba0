/*
 * Keeps a fault or lack of memory inside btprof from reaching the build: before the compiler has
 * run, the process becomes the bare command; afterwards, it ends as the compiler did.
 */
#pragma once

#include "store/location.h"

/* The arguments must last for good. A NULL `program` is argv[0]. `location` may be filled in later.
 */
void guard_start(const char *program, char *const *argv, const struct location *location);
void guard_note_status(int status);
/* Gives up recording on purpose, and becomes the bare command. */
_Noreturn void guard_exec_bare(void);
