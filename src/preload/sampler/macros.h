/* Notes where the source uses a macro. Uses inside another's body or arguments are left out. */
#pragma once

#include "preload/sampler/gcc.h"

void macros_watch(void);
/* After a PCH replaces the line table, earlier locations mean nothing. */
void macros_forget(void);
/* 0 if there was none. Safe in a signal handler. */
gcc_location macros_last_use(void);
/* The name of the last macro that was used at or before `*location`, which moves there; or NULL. */
const char *macros_find(gcc_location *location);
