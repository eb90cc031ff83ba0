/*
 * Preloaded by tests, to break btprof at a chosen point. Other programs are left alone.
 *   FAULT_CRASH=N   crash at the Nth distinct place from which one of the functions below is called
 *   FAULT_MEMORY=N  fail every allocation from the Nth on
 * FAULT_FIRED names a file to create when that happens.
 */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static long crash_at, exhaust_at;
static const char *marker;

__attribute__((constructor)) static void on_load(void)
{
	const char *crash = getenv("FAULT_CRASH");
	const char *memory = getenv("FAULT_MEMORY");
	if (strcmp(program_invocation_short_name, "btprof") != 0)
		return;
	crash_at = crash ? strtol(crash, NULL, 10) : 0;
	exhaust_at = memory ? strtol(memory, NULL, 10) : 0;
	marker = getenv("FAULT_FIRED");
}

static void note_fired(void)
{
	syscall(SYS_close, syscall(SYS_openat, AT_FDCWD, marker, O_WRONLY | O_CREAT, 0600));
}

static void visit(const void *place)
{
	static const void *seen[4096];
	static long count;
	if (count >= crash_at)
		return;
	for (long i = 0; i < count; i++)
		if (seen[i] == place)
			return;
	seen[count++] = place;
	if (count == crash_at) {
		note_fired();
		raise(SIGSEGV);
	}
}

static bool is_exhausted(void)
{
	static long count;
	if (!exhaust_at || ++count < exhaust_at)
		return false;
	note_fired();
	errno = ENOMEM;
	return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

void *malloc(size_t size)
{
	return is_exhausted() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return is_exhausted() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
	return is_exhausted() ? NULL : __libc_realloc(memory, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Each takes at most six words, and returns one. */
#define HOOK(name)                                                                                 \
	long hook_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);           \
	long hook_##name(long a, long b, long c, long d, long e, long f)                           \
	{                                                                                          \
		visit(__builtin_return_address(0));                                                \
		return ((long (*)(long, long, long, long, long, long))dlsym(RTLD_NEXT, #name))(    \
		        a, b, c, d, e, f);                                                         \
	}

HOOK(open)
HOOK(close)
HOOK(read)
HOOK(pread)
HOOK(write)
HOOK(stat)
HOOK(access)
HOOK(rename)
HOOK(unlink)
HOOK(flock)
HOOK(pipe2)
HOOK(dup2)
HOOK(fork)
HOOK(poll)
HOOK(wait4)
HOOK(getppid)
HOOK(getrlimit)
HOOK(clock_gettime)
HOOK(fdatasync)
