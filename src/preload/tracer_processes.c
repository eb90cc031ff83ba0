/* Hooks on starting and reaping processes. The parent's word is all there is about a static child.
 */
#include "preload/tracer.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

typedef int (*exec_function)(const char *, char *const *, char *const *);
typedef int (*spawn_function)(pid_t *, const char *, const posix_spawn_file_actions_t *,
                              const posix_spawnattr_t *, char *const *, char *const *);

static void *next_execve, *next_execvpe, *next_wait4;

void tracer_prepare_exec_hooks(void)
{
	tracer_next(&next_execve, "execve");
	tracer_next(&next_execvpe, "execvpe");
	tracer_next(&next_wait4, "wait4");
}

static int exec_traced(void *next, const char *program, char *const *argv, char *const *envp)
{
	if (!tracer.logs_processes)
		return ((exec_function)next)(program, argv, envp);
	tracer_log_launch(EVENT_LAUNCH, getpid(), getppid(), tracer_now_us(), argv, envp);
	char **command = tracer_wrap_compile(program, argv, envp);
	if (command)
		((exec_function)next)(tracer.wrapper, command, envp);
	tracer_free_command(command);
	return ((exec_function)next)(program, argv, envp);
}

EXPORTED int execve(const char *program, char *const *argv, char *const *envp)
{
	return exec_traced(tracer_next(&next_execve, "execve"), program, argv, envp);
}

EXPORTED int execv(const char *program, char *const *argv)
{
	return execve(program, argv, environ);
}

EXPORTED int execvpe(const char *program, char *const *argv, char *const *envp)
{
	return exec_traced(tracer_next(&next_execvpe, "execvpe"), program, argv, envp);
}

EXPORTED int execvp(const char *program, char *const *argv)
{
	return execvpe(program, argv, environ);
}

static int spawn_traced(spawn_function next, pid_t *pid, const char *program,
                        const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const *argv, char *const *envp)
{
	pid_t child = 0;
	uint64_t start_us = tracer_now_us();
	char **command = tracer.logs_processes ? tracer_wrap_compile(program, argv, envp) : NULL;
	int error = next(&child, command ? tracer.wrapper : program, actions, attributes,
	                 command ? command : argv, envp);
	tracer_free_command(command);
	if (!error && tracer.logs_processes)
		tracer_log_launch(EVENT_LAUNCH, child, getpid(), start_us, argv, envp);
	if (!error && pid)
		*pid = child;
	return error;
}

EXPORTED int posix_spawn(pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const *argv, char *const *envp)
{
	FIND_NEXT(posix_spawn);
	return spawn_traced(next, pid, program, actions, attributes, argv, envp);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *program,
                          const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const *argv, char *const *envp)
{
	FIND_NEXT(posix_spawnp);
	return spawn_traced(next, pid, program, actions, attributes, argv, envp);
}

EXPORTED pid_t wait4(pid_t wanted, int *status, int options, struct rusage *usage)
{
	int own_status = 0;
	struct rusage own_usage;
	status = status ? status : &own_status;
	usage = usage ? usage : &own_usage;
	pid_t child = ((__typeof__(wait4) *)tracer_next(&next_wait4, "wait4"))(wanted, status,
	                                                                       options, usage);
	if (child > 0 && tracer.logs_processes && (WIFEXITED(*status) || WIFSIGNALED(*status)))
		tracer_log_end(EVENT_REAP, child, usage, *status);
	return child;
}

EXPORTED pid_t wait3(int *status, int options, struct rusage *usage)
{
	return wait4(-1, status, options, usage);
}

EXPORTED pid_t waitpid(pid_t wanted, int *status, int options)
{
	return wait4(wanted, status, options, NULL);
}

EXPORTED pid_t wait(int *status)
{
	return wait4(-1, status, 0, NULL);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
