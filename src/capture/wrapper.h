/* `btprof COMPILER ARGS…`: runs the command, records it, and ends exactly as it did. */
#pragma once

/*
 * Never prints, unless the command cannot be run at all. `found` is NULL, or the program that the
 * tracer of `btprof run` took for a compiler; if it is none, it is handed back.
 */
_Noreturn void wrapper_run(const char *found, char *const *argv);
