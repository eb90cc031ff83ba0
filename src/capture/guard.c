#include "capture/guard.h"

#include "base/launch.h"
#include "store/trouble.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *bare_program;
static char *const *bare_argv;
static const struct location *log_location;
static volatile sig_atomic_t has_status, final_status, is_retreating;

void guard_exec_bare(void)
{
	launch_exec(bare_program, bare_argv);
	int cause = errno;
	dprintf(STDERR_FILENO, "btprof: cannot run '%s': %s\n", bare_argv[0], strerror(cause));
	_exit(cause == ENOENT ? 127 : 126);
}

_Noreturn static void retreat(const char *why)
{
	if (!is_retreating++ && log_location->database)
		trouble_log(log_location, "a step may not have been recorded: %s", why);
	if (has_status)
		launch_exit_as(final_status);
	guard_exec_bare();
}

static void on_exhaustion(void)
{
	retreat("btprof ran out of memory");
}

static void on_fault(int signal_number)
{
	(void)signal_number;
	retreat("btprof crashed");
}

void guard_start(const char *program, char *const *argv, const struct location *location)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
	static char signal_stack[64 * 1024];
	bare_program = program ? program : argv[0];
	bare_argv = argv;
	log_location = location;
	mem_on_exhaustion(on_exhaustion);
	launch_ignore_write_signals();
	sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof(signal_stack)}, NULL);
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		struct sigaction given;
		/* A handler is reset by exec, but an ignored signal must stay ignored. */
		if (!sigaction(faults[i], NULL, &given) && given.sa_handler != SIG_IGN)
			sigaction(faults[i],
			          &(struct sigaction){.sa_handler = on_fault,
			                              .sa_flags = SA_ONSTACK | SA_NODEFER},
			          NULL);
	}
}

void guard_note_status(int status)
{
	final_status = status;
	has_status = true;
}
