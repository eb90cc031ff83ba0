#include "preload/tracer/compilers.h"

#include "preload/tracer/text.h"
#include "preload/tracer/tracer.h"

#include <unistd.h>

enum {
	ADDED_WORDS = 3
};

static bool is_one_of(const char *word, const char *const *list)
{
	while (*list && strcmp(word, *list) != 0)
		list++;
	return *list;
}

static bool is_source(const char *word, bool or_header)
{
	static const char *const sources[] = {
	        ".c",   ".cc",  ".cp",  ".cxx",  ".cpp", ".CPP", ".c++", ".C",
	        ".CC",  ".i",   ".ii",  ".cppm", ".ixx", ".m",   ".mm",  ".s",
	        ".S",   ".cu",  ".f",   ".f90",  ".F",   ".F90", ".f95", ".f03",
	        ".f08", ".for", ".F95", ".F03",  ".F08", ".rs",  NULL};
	static const char *const headers[] = {".h", ".hh", ".hpp", ".hxx", NULL};
	const char *extension = strrchr(word, '.');
	return extension &&
	       (is_one_of(extension, sources) || (or_header && is_one_of(extension, headers))) &&
	       !SYSTEM_CALL(faccessat, AT_FDCWD, word, F_OK);
}

static bool takes_gcc_flags(const char *name)
{
	return strstr(name, "cc") || strstr(name, "++") || strstr(name, "clang") ||
	       strstr(name, "fortran");
}

/* Their flags are their own, and dub passes them in a file. */
static bool takes_other_flags(const char *name)
{
	return strstr(name, "ldc2") || strstr(name, "ldmd") || !strcmp(name, "dmd") ||
	       strstr(name, "gdc") || !strcmp(name, "rustc");
}

bool compilers_has_name(const char *program)
{
	return takes_gcc_flags(base_name(program)) || takes_other_flags(base_name(program));
}

static bool looks_like_compile(const char *name, char *const *argv)
{
	static const char *const actions[] = {"-c", "-S", "-o", "-fsyntax-only", NULL};
	bool has_compiler_name = takes_gcc_flags(name);
	bool has_action = has_compiler_name;
	if (argv[1] && takes_other_flags(name))
		return true;
	/* A link is worth wrapping only if there is something to see inside it. */
	for (size_t i = 1; has_compiler_name && argv[i]; i++)
		if (starts_with(argv[i], "-flto") || starts_with(argv[i], "-fuse-ld=lld"))
			return true;
	for (size_t i = 1; argv[i]; i++)
		has_action |= is_one_of(argv[i], actions);
	for (size_t i = 1; has_action && argv[i]; i++)
		if ((strcmp(argv[i - 1], "-o") != 0 && is_source(argv[i], has_compiler_name)) ||
		    (has_compiler_name && (argv[i][0] == '@' || starts_with(argv[i], "-x"))))
			return true;
	return false;
}

/* The wrapper would hand back a script, which must moreover fail where and how it would have. */
static bool is_new_program(const char *program, char *const *envp)
{
	struct statx status;
	char magic[2] = {0};
	const char *declined = variable_in(envp, RUN_DECLINED_VARIABLE);
	if (SYSTEM_CALL(faccessat, AT_FDCWD, program, X_OK) ||
	    SYSTEM_CALL(statx, AT_FDCWD, program, 0, STATX_TYPE | STATX_INO, &status) ||
	    !S_ISREG(status.stx_mode) || (declined && read_number(&declined) == status.stx_ino))
		return false;
	long fd = SYSTEM_CALL(openat, AT_FDCWD, program, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		SYSTEM_CALL(read, fd, magic, sizeof(magic));
		SYSTEM_CALL(close, fd);
	}
	return magic[0] == '\177' && magic[1] == 'E';
}

bool compilers_should_wrap(const char *program, char *const *argv, char *const *envp)
{
	const char *settings = variable_in(envp, RUN_LOG_VARIABLE);
	return tracer_is_on() && !tracer.is_btprof && argv && argv[0] && strchr(program, '/') &&
	       settings && !strcmp(settings, tracer.settings) &&
	       !variable_in(envp, NESTED_VARIABLE) && strcmp(base_name(program), "btprof") != 0 &&
	       looks_like_compile(base_name(program), argv) && is_new_program(program, envp) &&
	       !SYSTEM_CALL(faccessat, AT_FDCWD, tracer.wrapper, X_OK);
}

size_t compilers_command_size(char *const *argv)
{
	return (ADDED_WORDS + count_words(argv) + 1) * sizeof(*argv);
}

char **compilers_command(char **space, const char *program, char *const *argv)
{
	static char name[] = "btprof";
	static char option[] = RUN_FOUND_OPTION;
	space[0] = name;
	space[1] = option;
	space[2] = (char *)program;
	memcpy(space + ADDED_WORDS, argv, (count_words(argv) + 1) * sizeof(*argv));
	return space;
}
