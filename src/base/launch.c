#include "base/launch.h"

#include "base/clock.h"
#include "base/confine.h"
#include "base/file.h"
#include "base/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIDE_JOB_LIMIT_US (60 * SECOND_US)

static const int forwarded_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                        SIGUSR1, SIGUSR2, SIGALRM, SIGABRT};

/* Dispositions belong to the process, so what we were given is kept per process too. */
static struct {
	int number;
	bool changed;
	struct sigaction given;
} dispositions[] = {{.number = SIGPIPE}, {.number = SIGXFSZ}, {.number = SIGCHLD}};

static void change_disposition(int number, void (*handler)(int))
{
	for (size_t i = 0; i < COUNT_OF(dispositions); i++)
		if (dispositions[i].number == number && !dispositions[i].changed)
			dispositions[i].changed =
			        !sigaction(number, &(struct sigaction){.sa_handler = handler},
			                   &dispositions[i].given);
}

static sigset_t given_mask;
static bool mask_changed;

static void restore_signals(void)
{
	if (mask_changed)
		sigprocmask(SIG_SETMASK, &given_mask, NULL);
	for (size_t i = 0; i < COUNT_OF(dispositions); i++)
		if (dispositions[i].changed)
			sigaction(dispositions[i].number, &dispositions[i].given, NULL);
}

void launch_ignore_write_signals(void)
{
	change_disposition(SIGPIPE, SIG_IGN);
	change_disposition(SIGXFSZ, SIG_IGN);
}

void launch_init(struct launch *launch, const char *program, const char *const *words, size_t count)
{
	*launch = (struct launch){.program = program};
	for (size_t i = 0; i < count; i++)
		VEC_ADD(&launch->arguments, words[i]);
}

void launch_insert_arguments(struct launch *launch, size_t at, const text_list *words)
{
	size_t moved = launch->arguments.count - at;
	VEC_EACH(word, words)
		VEC_ADD(&launch->arguments, *word);
	const char **place = launch->arguments.items + at;
	memmove(place + words->count, place, moved * sizeof(*place));
	for (size_t i = 0; i < words->count; i++)
		place[i] = words->items[i];
}

void launch_pump(struct launch *launch, struct channel *channel)
{
	size_t free_slot = 0;
	while (free_slot + 1 < LAUNCH_CHANNELS && launch->pumped[free_slot])
		free_slot++;
	launch->pumped[free_slot] = channel;
}

void launch_release(struct launch *launch)
{
	free(launch->arguments.items);
	free(launch->variables.items);
	*launch = (struct launch){0};
}

static bool is_overridden(const char *variable, const text_list *changes)
{
	size_t length = strcspn(variable, "=");
	VEC_EACH(change, changes)
		if (strcspn(*change, "=") == length && !memcmp(*change, variable, length))
			return true;
	return false;
}

/* A launch, with everything allocated that the child needs between fork and exec. */
struct plan {
	const struct launch *launch;
	const char **argv;
	text_list environment;
	pid_t parent;
	int failure_pipe[2];
};

static void plan_init(struct plan *plan, const struct launch *launch)
{
	*plan = (struct plan){.launch = launch, .parent = getpid(), .failure_pipe = {-1, -1}};
	plan->argv = mem_alloc(launch->arguments.count + 1, sizeof(*plan->argv));
	memcpy(plan->argv, launch->arguments.items, launch->arguments.count * sizeof(*plan->argv));
	for (char **variable = environ; *variable; variable++)
		if (!is_overridden(*variable, &launch->variables))
			VEC_ADD(&plan->environment, *variable);
	VEC_EACH(change, &launch->variables)
		if (strchr(*change, '='))
			VEC_ADD(&plan->environment, *change);
	VEC_ADD(&plan->environment, NULL);
}

static void plan_release(struct plan *plan)
{
	file_close(&plan->failure_pipe[0]);
	file_close(&plan->failure_pipe[1]);
	free(plan->argv);
	free(plan->environment.items);
}

static bool redirect(int target, const struct channel *channel, bool discard)
{
	if (channel)
		return dup2(channel->sink >= 0 ? channel->sink : channel->content, target) >= 0;
	if (!discard)
		return true;
	int null = open("/dev/null", O_RDWR);
	return null == target || (null >= 0 && dup2(null, target) >= 0 && !close(null));
}

_Noreturn static void become_program(const struct plan *plan)
{
	const struct launch *launch = plan->launch;
	int failure = fcntl(plan->failure_pipe[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	/* SIGKILL cannot be passed on by hand. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != plan->parent)
		_exit(127);
	restore_signals();
	if (redirect(STDIN_FILENO, NULL, launch->is_side_job) &&
	    redirect(STDOUT_FILENO, launch->out, launch->is_side_job) &&
	    redirect(STDERR_FILENO, launch->errors, launch->is_side_job) &&
	    (!launch->directory || !chdir(launch->directory)) &&
	    (!launch->writable_folder || confine_writes_to(launch->writable_folder)))
		execvpe(launch->program, (char *const *)plan->argv,
		        (char *const *)plan->environment.items);
	int cause = errno;
	file_write_fd(failure, &cause, sizeof(cause));
	_exit(127);
}

static pid_t start(struct plan *plan)
{
	if (pipe2(plan->failure_pipe, O_CLOEXEC))
		return -1;
	pid_t child = fork();
	if (!child)
		become_program(plan);
	file_close(&plan->failure_pipe[1]);
	int cause;
	if (child > 0 &&
	    read(plan->failure_pipe[0], &cause, sizeof(cause)) == (ssize_t)sizeof(cause)) {
		waitpid(child, NULL, 0);
		errno = cause;
		child = -1;
	}
	file_close(&plan->failure_pipe[0]);
	return child;
}

static void pass_on_signals(int signals, pid_t child, struct outcome *outcome)
{
	struct signalfd_siginfo info;
	while (read(signals, &info, sizeof(info)) == (ssize_t)sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		outcome->received_signal = (int)info.ssi_signo;
		/* Ctrl-C and Ctrl-\ reach the whole process group, so the child has them already.
		 */
		bool from_keyboard = info.ssi_code == SI_KERNEL &&
		                     (info.ssi_signo == SIGINT || info.ssi_signo == SIGQUIT);
		if (!from_keyboard)
			kill(child, (int)info.ssi_signo);
	}
}

static void wait_for(const struct launch *launch, pid_t child, int signals, struct outcome *outcome)
{
	struct channel *channels[LAUNCH_CHANNELS + 1] = {launch->errors};
	struct pollfd watched[LAUNCH_CHANNELS + 2];
	memcpy(channels + 1, launch->pumped, sizeof(launch->pumped));
	for (size_t i = 0; i < COUNT_OF(channels); i++)
		watched[i] = (struct pollfd){.fd = channels[i] ? channels[i]->source : -1,
		                             .events = POLLIN};
	watched[COUNT_OF(channels)] = (struct pollfd){.fd = signals, .events = POLLIN};

	struct rusage usage = {0};
	int64_t ticked_us = 0;
	outcome->pid = child;
	for (bool ended = false; !ended;) {
		poll(watched, COUNT_OF(watched),
		     launch->is_side_job || launch->on_tick ? LAUNCH_TICK_MS : -1);
		pass_on_signals(signals, child, outcome);
		ended = wait4(child, &outcome->status, WNOHANG, &usage) != 0;
		outcome->wall_us = clock_steady_us() - outcome->steady_start_us;
		for (size_t i = 0; i < COUNT_OF(channels); i++)
			if (watched[i].fd >= 0)
				channel_pump(channels[i]);
		if (launch->on_tick &&
		    (ended || outcome->wall_us - ticked_us >= LAUNCH_TICK_MS * MILLISECOND_US)) {
			ticked_us = outcome->wall_us;
			launch->on_tick(launch->tick_context);
		}
		if (!ended && launch->is_side_job && !launch->may_take_long &&
		    outcome->wall_us > SIDE_JOB_LIMIT_US)
			kill(child, SIGKILL);
	}
	outcome->user_us = clock_timeval_us(usage.ru_utime);
	outcome->system_us = clock_timeval_us(usage.ru_stime);
	outcome->max_rss_kb = usage.ru_maxrss;
	outcome->disk_read_bytes = (int64_t)usage.ru_inblock * 512;
	outcome->disk_written_bytes = (int64_t)usage.ru_oublock * 512;
}

static void watched_signals(sigset_t *set)
{
	sigemptyset(set);
	sigaddset(set, SIGCHLD);
	for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++) {
		struct sigaction current;
		if (!sigaction(forwarded_signals[i], NULL, &current) &&
		    current.sa_handler != SIG_IGN)
			sigaddset(set, forwarded_signals[i]);
	}
}

bool launch_run(const struct launch *launch, struct outcome *outcome, struct err *err)
{
	struct plan plan;
	struct io_bytes before;
	struct io_bytes after;
	sigset_t watched;
	plan_init(&plan, launch);
	change_disposition(SIGCHLD, SIG_DFL); /* if it is ignored, the exit status is lost */
	watched_signals(&watched);
	sigset_t previous_mask;
	sigprocmask(SIG_BLOCK, &watched, &previous_mask);
	if (!mask_changed)
		given_mask = previous_mask;
	mask_changed = true;
	int signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
	bool has_io = procfs_children_io(&before);

	*outcome =
	        (struct outcome){.start_us = clock_date_us(), .steady_start_us = clock_steady_us()};
	pid_t child = signals < 0 ? -1 : start(&plan);
	if (child < 0)
		err_write_errno(err, "cannot run '%s'", launch->program);
	else
		wait_for(launch, child, signals, outcome);

	int cause = errno;
	has_io = has_io && procfs_children_io(&after);
	outcome->read_bytes = has_io ? after.read - before.read : -1;
	outcome->written_bytes = has_io ? after.written - before.written : -1;
	file_close(&signals);
	if (launch->is_side_job)
		sigprocmask(SIG_SETMASK, &previous_mask, NULL);
	plan_release(&plan);
	/* A signal that came during a side job was meant for the work that has yet to start. */
	if (launch->is_side_job && outcome->received_signal)
		raise(outcome->received_signal);
	errno = cause;
	return child >= 0;
}

void launch_exec(const char *program, char *const *argv)
{
	restore_signals();
	execvp(program, argv);
}

void launch_exit_as(int status)
{
	if (WIFSIGNALED(status)) {
		sigset_t fatal;
		/* Our core dump would overwrite the compiler's. */
		prctl(PR_SET_DUMPABLE, 0);
		signal(WTERMSIG(status), SIG_DFL);
		sigemptyset(&fatal);
		sigaddset(&fatal, WTERMSIG(status));
		sigprocmask(SIG_UNBLOCK, &fatal, NULL);
		raise(WTERMSIG(status));
		_exit(128 + WTERMSIG(status)); /* the first process of a container survives that */
	}
	_exit(WEXITSTATUS(status));
}

bool outcome_succeeded(const struct outcome *outcome)
{
	return WIFEXITED(outcome->status) && !WEXITSTATUS(outcome->status);
}
