/*
 * Preloaded by tests, to show btprof a machine and a schedule that are exactly known. Other
 * programs are left alone, and so is whatever has no variable set. FAKE_CORES, FAKE_MEMORY_KB
 *   FAKE_AGE_S                    how long ago it all happens
 *   FAKE_START_MS, FAKE_WALL_MS   the clock stands at the first until the command ends
 *   FAKE_CPU_MS, FAKE_RSS_KB, FAKE_PREEMPTIONS   what the command used
 */
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <time.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum {
	SOME_DATE_S = 1700000000
};

static bool has_ended;

/* -1 if it is not set. */
static long setting(const char *name)
{
	const char *value = getenv(name);
	return value && !strcmp(program_invocation_short_name, "btprof") ? strtol(value, NULL, 10)
	                                                                 : -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	int result = NEXT(clock_gettime)(clock, now);
	long at_ms = setting("FAKE_START_MS") + (has_ended ? setting("FAKE_WALL_MS") : 0);
	if (setting("FAKE_START_MS") >= 0)
		*now = (struct timespec){SOME_DATE_S + at_ms / 1000, at_ms % 1000 * 1000000};
	if (clock == CLOCK_REALTIME && setting("FAKE_AGE_S") >= 0)
		now->tv_sec -= setting("FAKE_AGE_S");
	return result;
}

pid_t wait4(pid_t wanted, int *status, int options, struct rusage *usage)
{
	pid_t child = NEXT(wait4)(wanted, status, options, usage);
	long cpu_ms = setting("FAKE_CPU_MS");
	has_ended |= child > 0;
	if (child > 0 && usage && cpu_ms >= 0)
		*usage = (struct rusage){.ru_utime = {cpu_ms / 1000, cpu_ms % 1000 * 1000},
		                         .ru_maxrss = setting("FAKE_RSS_KB"),
		                         .ru_nivcsw = setting("FAKE_PREEMPTIONS") > 0
		                                              ? setting("FAKE_PREEMPTIONS")
		                                              : 0};
	return child;
}

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set)
{
	int result = NEXT(sched_getaffinity)(pid, size, set);
	if (setting("FAKE_CORES") >= 0)
		CPU_ZERO_S(size, set);
	for (long core = 0; core < setting("FAKE_CORES"); core++)
		CPU_SET_S((size_t)core, size, set);
	return result;
}

int sysinfo(struct sysinfo *info)
{
	int result = NEXT(sysinfo)(info);
	if (setting("FAKE_MEMORY_KB") >= 0) {
		info->totalram = (unsigned long)setting("FAKE_MEMORY_KB");
		info->mem_unit = 1024;
	}
	return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
