/* `btprof COMPILER ARGS…`: runs the command, records it, and ends exactly as it did. */
#pragma once

/* Never prints, unless the command cannot be run at all. */
_Noreturn void wrapper_run(char *const *argv);
