/*
 * The tracer is preloaded into every process of `btprof run`. It logs how processes start and end
 * and which files they open, and hands compilers to the wrapper. Its hooks may run in a signal
 * handler or after vfork, so they make only system calls, hold no descriptor, and keep errno.
 */
#pragma once

#include "preload/chunk.h"
#include "preload/process_format.h"

#include <sys/resource.h>
#include <sys/types.h>

#define EXPORTED __attribute__((visibility("default")))

struct tracer {
	bool logs_processes, logs_files;
	bool is_make;
	const char *wrapper;
};

extern struct tracer tracer;

/* The definition of `name` that ours hides. `*cache` keeps it. */
void *tracer_next(void **cache, const char *name);
/* Declares and fills `next`, a pointer to the function that a hook stands in for. */
#define FIND_NEXT(name)                                                                            \
	static void *cache;                                                                        \
	__typeof__(name) *next = (__typeof__(name) *)tracer_next(&cache, #name)

uint64_t tracer_now_us(void);
void tracer_log_launch(enum process_event event, pid_t pid, pid_t parent, uint64_t time_us,
                       char *const *argv, char *const *envp);
void tracer_log_end(enum process_event event, pid_t pid, const struct rusage *usage, int status);
/* A relative `path` counts from the descriptor `folder`, which may be AT_FDCWD. */
void tracer_log_file(enum process_event event, int folder, const char *path);

/* The wrapper's command line for a likely compile, or NULL. Free it with tracer_free_command(). */
char **tracer_wrap_compile(const char *program, char *const *argv, char *const *envp);
void tracer_free_command(char **command);
/* Looks up the hooks' targets now, since that is not safe after vfork. */
void tracer_prepare_exec_hooks(void);
