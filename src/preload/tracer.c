/* The tracer's start and end in each process, and its log. */
#include "preload/tracer.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct tracer tracer;

void *tracer_next(void **cache, const char *name)
{
	if (!*cache)
		*cache = dlsym(RTLD_NEXT, name);
	return *cache;
}

uint64_t tracer_now_us(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/*
 * GNU make builds one environment for each target, and runs every line of its recipe with it. So
 * the addresses in it tell a recipe's next line from another target's first.
 */
static uint64_t recipe_of(char *const *envp)
{
	uint64_t hash = (uintptr_t)envp;
	for (; *envp; envp++)
		hash = (hash ^ (uintptr_t)*envp) * UINT64_C(0x100000001b3);
	return hash | 1;
}

static const char *path_of_descriptor(int fd, char path[PATH_MAX])
{
	char link[32] = "/proc/self/fd/";
	if (fd == AT_FDCWD)
		return syscall(SYS_getcwd, path, PATH_MAX) > 0 ? path : NULL;
	size_t end = strlen(link) + 1;
	for (int rest = fd; rest >= 10; rest /= 10)
		end++;
	for (int rest = fd; link[--end] != '/'; rest /= 10)
		link[end] = (char)('0' + rest % 10);
	ssize_t length = readlink(link, path, PATH_MAX - 1);
	path[length > 0 ? length : 0] = '\0';
	return length > 0 ? path : NULL;
}

void tracer_log_launch(enum process_event event, pid_t pid, pid_t parent, uint64_t time_us,
                       char *const *argv, char *const *envp)
{
	char folder[PATH_MAX];
	struct chunk chunk = {0};
	size_t count = 0;
	int saved_errno = errno;
	while (argv && argv[count])
		count++;
	chunk_number(&chunk, event);
	chunk_number(&chunk, time_us);
	chunk_number(&chunk, (uint64_t)parent);
	if (event != EVENT_FORK) {
		chunk_number(&chunk, tracer.is_make && envp ? recipe_of(envp) : 0);
		chunk_text(&chunk, path_of_descriptor(AT_FDCWD, folder));
		chunk_number(&chunk, count);
		for (size_t i = 0; i < count; i++)
			chunk_text(&chunk, argv[i]);
	}
	chunk_send(&chunk, pid);
	errno = saved_errno;
}

static uint64_t to_us(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

void tracer_log_end(enum process_event event, pid_t pid, const struct rusage *usage, int status)
{
	struct chunk chunk = {0};
	int saved_errno = errno;
	const uint64_t fields[] = {event,
	                           tracer_now_us(),
	                           to_us(usage->ru_utime),
	                           to_us(usage->ru_stime),
	                           (uint64_t)usage->ru_maxrss,
	                           (uint64_t)usage->ru_inblock,
	                           (uint64_t)usage->ru_oublock,
	                           (uint64_t)status};
	for (size_t i = 0; i < sizeof(fields) / sizeof(fields[0]) - (event == EVENT_EXIT); i++)
		chunk_number(&chunk, fields[i]);
	chunk_send(&chunk, pid);
	errno = saved_errno;
}

/* No step of a build writes there, so what is read from there connects nothing. */
static bool is_system_file(const char *path)
{
	static const char *const folders[] = {
	        "/usr/lib", "/usr/share/", "/usr/bin/", "/usr/include/", "/lib/",
	        "/lib64/",  "/bin/",       "/etc/",     "/proc/",        "/sys/"};
	for (size_t i = 0; i < sizeof(folders) / sizeof(folders[0]); i++)
		if (!strncmp(path, folders[i], strlen(folders[i])))
			return true;
	return !strncmp(path, "/dev/", strlen("/dev/")) &&
	       strncmp(path, "/dev/shm/", strlen("/dev/shm/")) != 0;
}

void tracer_log_file(enum process_event event, int folder, const char *path)
{
	char folder_path[PATH_MAX];
	struct chunk chunk = {0};
	if (!tracer.logs_files || !path || !*path || is_system_file(path))
		return;
	int saved_errno = errno;
	chunk_number(&chunk, event);
	chunk_text(&chunk, *path == '/' ? NULL : path_of_descriptor(folder, folder_path));
	chunk_text(&chunk, path);
	chunk_send(&chunk, getpid());
	errno = saved_errno;
}

static int log_library(struct dl_phdr_info *library, size_t size, void *unused)
{
	(void)size, (void)unused;
	if (strchr(library->dlpi_name, '/') && !strstr(library->dlpi_name, "/tracer-"))
		tracer_log_file(EVENT_READ, AT_FDCWD, library->dlpi_name);
	return 0;
}

/* What this process was given without opening it: its program, its libraries, and redirections. */
static void log_inherited_files(const char *program)
{
	tracer_log_file(EVENT_READ, AT_FDCWD, program);
	dl_iterate_phdr(log_library, NULL);
	for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++) {
		char path[PATH_MAX];
		struct stat status;
		if (!fstat(fd, &status) && S_ISREG(status.st_mode))
			tracer_log_file(fd == STDIN_FILENO ? EVENT_READ : EVENT_WRITE, AT_FDCWD,
			                path_of_descriptor(fd, path));
	}
}

static void on_fork(void)
{
	tracer_log_launch(EVENT_FORK, getpid(), getppid(), tracer_now_us(), NULL, NULL);
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first;
	struct stat second;
	return !stat(a, &first) && !stat(b, &second) && first.st_ino == second.st_ino &&
	       first.st_dev == second.st_dev;
}

/* Catches a compiler that was started past our hooks: by a static program, or by execlp(). */
static void become_wrapper_if_compiling(const char *program, char **argv)
{
	const char *declined = getenv(RUN_DECLINED_VARIABLE);
	if (declined && strtol(declined, NULL, 10) == getpid())
		return;
	char **command = tracer_wrap_compile(program, argv, environ);
	if (command &&
	    is_same_file(program,
	                 "/proc/self/exe")) /* and not a script, whose argv is its shell's */
		syscall(SYS_execve, tracer.wrapper, command, environ);
	tracer_free_command(command);
}

static bool is_named(const char *name)
{
	return !strcmp(program_invocation_short_name, name);
}

/* The environment is copied, since some programs write their title over it. */
static const char *keep_variable(const char *name, char copy[PATH_MAX])
{
	const char *value = getenv(name);
	return value && strlen(value) < PATH_MAX ? memcpy(copy, value, strlen(value) + 1) : NULL;
}

__attribute__((constructor)) static void on_load(int argc, char **argv)
{
	static char settings_copy[PATH_MAX];
	static char wrapper_copy[PATH_MAX];
	int saved_errno = errno;
	char *path = NULL;
	const char *settings = keep_variable(RUN_LOG_VARIABLE, settings_copy);
	uint64_t inode = settings ? strtoull(settings, &path, 10) : 0;
	// NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval gives addresses as numbers
	const char *program = (const char *)getauxval(AT_EXECFN);
	tracer.wrapper = keep_variable(RUN_WRAPPER_VARIABLE, wrapper_copy);
	tracer_prepare_exec_hooks();
	if (argc && program && path && *path == ',' && tracer.wrapper && !getenv(NESTED_VARIABLE)) {
		chunk_set_destination(path + 1, inode);
		tracer.is_make = is_named("make") || is_named("gmake");
		tracer_log_launch(EVENT_ARRIVE, getpid(), getppid(), tracer_now_us(), argv, NULL);
		if (!is_named("btprof") && !is_same_file(program, tracer.wrapper)) {
			become_wrapper_if_compiling(program, argv);
			tracer.logs_processes = true;
			tracer.logs_files = !tracer.is_make && !is_named("ninja");
			log_inherited_files(program);
			pthread_atfork(NULL, NULL, on_fork);
		}
	}
	errno = saved_errno;
}

/* For when the parent does not tell: it may be static, or wait inside libc. */
__attribute__((destructor)) static void on_unload(void)
{
	struct rusage own;
	struct rusage children;
	if (!tracer.logs_processes || getrusage(RUSAGE_SELF, &own) ||
	    getrusage(RUSAGE_CHILDREN, &children))
		return;
	own.ru_utime.tv_usec += (long)to_us(children.ru_utime);
	own.ru_stime.tv_usec += (long)to_us(children.ru_stime);
	own.ru_maxrss = own.ru_maxrss > children.ru_maxrss ? own.ru_maxrss : children.ru_maxrss;
	own.ru_inblock += children.ru_inblock;
	own.ru_oublock += children.ru_oublock;
	tracer_log_end(EVENT_EXIT, getpid(), &own, 0);
}

/* ASan refuses to start behind a preloaded library. This holds even if the build sets ASAN_OPTIONS.
 */
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
