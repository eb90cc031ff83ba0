/* Picks out the commands that may be compiles. The wrapper has the last word, by probing. */
#include "preload/tracer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	ADDED_WORDS = 3
};

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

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
	       !access(word, F_OK);
}

static bool looks_like_compile(const char *name, char *const *argv)
{
	static const char *const actions[] = {"-c", "-S", "-o", "-fsyntax-only", NULL};
	bool has_compiler_name = strstr(name, "cc") || strstr(name, "++") ||
	                         strstr(name, "clang") || strstr(name, "fortran");
	bool has_action = has_compiler_name;
	/* Their flags are their own, and dub passes them in a file. */
	if (argv[1] && (strstr(name, "ldc2") || strstr(name, "ldmd") || !strcmp(name, "dmd") ||
	                strstr(name, "gdc") || !strcmp(name, "rustc")))
		return true;
	/* A link is worth wrapping only if there is something to see inside it. */
	for (size_t i = 1; has_compiler_name && argv[i]; i++)
		if (!strncmp(argv[i], "-flto", strlen("-flto")) ||
		    !strncmp(argv[i], "-fuse-ld=lld", strlen("-fuse-ld=lld")))
			return true;
	for (size_t i = 1; argv[i]; i++)
		has_action |= is_one_of(argv[i], actions);
	for (size_t i = 1; has_action && argv[i]; i++)
		if ((strcmp(argv[i - 1], "-o") != 0 && is_source(argv[i], has_compiler_name)) ||
		    (has_compiler_name && (argv[i][0] == '@' || !strncmp(argv[i], "-x", 2))))
			return true;
	return false;
}

static bool has_variable(char *const *envp, const char *prefix)
{
	while (*envp && strncmp(*envp, prefix, strlen(prefix)) != 0)
		envp++;
	return *envp;
}

static size_t count_words(char *const *words)
{
	size_t count = 0;
	while (words[count])
		count++;
	return count;
}

char **tracer_wrap_compile(const char *program, char *const *argv, char *const *envp)
{
	static char name[] = "btprof";
	static char option[] = RUN_FOUND_OPTION;
	int saved_errno = errno;
	/* A command that cannot be run must fail where and how it would have. */
	bool wraps = argv && argv[0] && envp && strchr(program, '/') &&
	             strcmp(base_name(program), name) != 0 &&
	             has_variable(envp, RUN_LOG_VARIABLE "=") &&
	             !has_variable(envp, NESTED_VARIABLE "=") &&
	             looks_like_compile(base_name(program), argv) && !access(program, X_OK) &&
	             !access(tracer.wrapper, X_OK);
	char **command =
	        wraps ? map_memory((count_words(argv) + ADDED_WORDS + 1) * sizeof(*command)) : NULL;
	if (command) {
		command[0] = name;
		command[1] = option;
		command[2] = (char *)program;
		memcpy(command + ADDED_WORDS, argv, count_words(argv) * sizeof(*command));
	}
	errno = saved_errno;
	return command;
}

void tracer_free_command(char **command)
{
	int saved_errno = errno;
	if (command)
		munmap(command, (count_words(command) + 1) * sizeof(*command));
	errno = saved_errno;
}
