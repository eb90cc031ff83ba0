#include "toolchain/options.h"

#include <string.h>

const struct compiler_option compiler_options[] = {
        {"--analyze", ROLE_GOAL_CHECK, 0},
        {"--assemble", ROLE_GOAL_ASSEMBLY, 0},
        {"--compile", ROLE_GOAL_OBJECT, NOT_REPLAYED},
        {"--config", ROLE_PLAIN, SEPARATE},
        {"--define-macro", ROLE_PLAIN, SEPARATE},
        {"--dependencies", ROLE_GOAL_PREPROCESS, 0},
        {"--imacros", ROLE_PLAIN, SEPARATE},
        {"--include", ROLE_FORCED_INCLUDE, SEPARATE},
        {"--include-directory", ROLE_PLAIN, SEPARATE},
        {"--language", ROLE_LANGUAGE, SEPARATE | EQUALS},
        {"--library", ROLE_LIBRARY, SEPARATE | EQUALS | NOT_REPLAYED},
        {"--library-directory", ROLE_LIBRARY_FOLDER, SEPARATE | EQUALS | NOT_REPLAYED},
        {"--output", ROLE_OUTPUT, SEPARATE | EQUALS | OWN_FILE | NOT_REPLAYED},
        {"--param", ROLE_PLAIN, SEPARATE},
        {"--precompile", ROLE_GOAL_OBJECT, MODULE_CACHE},
        {"--preprocess", ROLE_GOAL_PREPROCESS, 0},
        {"--save-temps", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"--serialize-diagnostics", ROLE_PLAIN, SEPARATE | NOT_REPLAYED},
        {"--specs", ROLE_PLAIN, SEPARATE},
        {"--sysroot", ROLE_SYSROOT, SEPARATE | EQUALS},
        {"--target", ROLE_TARGET, SEPARATE | EQUALS},
        {"--user-dependencies", ROLE_GOAL_PREPROCESS, 0},
        {"-A", ROLE_PLAIN, SEPARATE},
        {"-B", ROLE_PLAIN, SEPARATE},
        {"-D", ROLE_PLAIN, SEPARATE},
        {"-E", ROLE_GOAL_PREPROCESS, 0},
        {"-F", ROLE_PLAIN, SEPARATE},
        {"-I", ROLE_SEARCH_FOLDER, SEPARATE | JOINED},
        {"-J", ROLE_PLAIN, SEPARATE},
        {"-L", ROLE_LIBRARY_FOLDER, SEPARATE | JOINED | NOT_REPLAYED},
        {"-M", ROLE_GOAL_PREPROCESS, NOT_REPLAYED},
        {"-MD", ROLE_PLAIN, NOT_REPLAYED | PUBLIC},
        {"-MF", ROLE_DEPFILE, SEPARATE | JOINED | OWN_FILE | NOT_REPLAYED},
        {"-MG", ROLE_PLAIN, NOT_REPLAYED},
        {"-MJ", ROLE_PLAIN, SEPARATE | JOINED | NOT_REPLAYED},
        {"-MM", ROLE_GOAL_PREPROCESS, NOT_REPLAYED},
        {"-MMD", ROLE_PLAIN, NOT_REPLAYED | PUBLIC},
        {"-MP", ROLE_PLAIN, NOT_REPLAYED},
        {"-MQ", ROLE_PLAIN, SEPARATE | JOINED | OWN_FILE | NOT_REPLAYED},
        {"-MT", ROLE_PLAIN, SEPARATE | JOINED | OWN_FILE | NOT_REPLAYED},
        {"-MV", ROLE_PLAIN, NOT_REPLAYED},
        {"-Mmodules", ROLE_PLAIN, NOT_REPLAYED},
        {"-Mno-modules", ROLE_PLAIN, NOT_REPLAYED},
        {"-O", ROLE_OPTIMISATION, JOINED},
        {"-O0", ROLE_OPTIMISATION, PUBLIC},
        {"-O1", ROLE_OPTIMISATION, PUBLIC},
        {"-O2", ROLE_OPTIMISATION, PUBLIC},
        {"-O3", ROLE_OPTIMISATION, PUBLIC},
        {"-Ofast", ROLE_OPTIMISATION, PUBLIC},
        {"-Og", ROLE_OPTIMISATION, PUBLIC},
        {"-Os", ROLE_OPTIMISATION, PUBLIC},
        {"-Oz", ROLE_OPTIMISATION, PUBLIC},
        {"-S", ROLE_GOAL_ASSEMBLY, NOT_REPLAYED},
        {"-T", ROLE_LINKER_INPUT, SEPARATE | JOINED | NOT_REPLAYED},
        {"-U", ROLE_PLAIN, SEPARATE},
        {"-Wa,-a", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-Winvalid-pch", ROLE_PLAIN, USES_PCH},
        {"-Wl,", ROLE_INPUT_LIST, JOINED | NOT_REPLAYED},
        {"-Wp,-M", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-Xanalyzer", ROLE_PLAIN, SEPARATE},
        {"-Xarch_device", ROLE_PLAIN, SEPARATE},
        {"-Xarch_host", ROLE_PLAIN, SEPARATE},
        {"-Xassembler", ROLE_PLAIN, SEPARATE},
        {"-Xclang", ROLE_PASS_ON, SEPARATE},
        {"-Xcuda-fatbinary", ROLE_PLAIN, SEPARATE},
        {"-Xcuda-ptxas", ROLE_PLAIN, SEPARATE},
        {"-Xlinker", ROLE_LINKER_INPUT, SEPARATE | NOT_REPLAYED},
        {"-Xoffload-linker", ROLE_PLAIN, SEPARATE},
        {"-Xopenmp-target", ROLE_PLAIN, SEPARATE},
        {"-Xpreprocessor", ROLE_PASS_ON, SEPARATE},
        {"-arch", ROLE_PLAIN, SEPARATE},
        {"-aux-info", ROLE_PLAIN, SEPARATE | JOINED | NOT_REPLAYED},
        {"-c", ROLE_GOAL_OBJECT, NOT_REPLAYED},
        {"-cxx-isystem", ROLE_PLAIN, SEPARATE},
        {"-dependency-", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-dependency-dot", ROLE_PLAIN, SEPARATE | NOT_REPLAYED},
        {"-dependency-file", ROLE_DEPFILE, SEPARATE | EQUALS | NOT_REPLAYED},
        {"-dump", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-dumpbase", ROLE_PLAIN, SEPARATE | NOT_REPLAYED},
        {"-dumpbase-ext", ROLE_PLAIN, SEPARATE | NOT_REPLAYED},
        {"-dumpdir", ROLE_PLAIN, SEPARATE | NOT_REPLAYED},
        {"-e", ROLE_PLAIN, SEPARATE},
        {"-fcrash-diagnostics", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fdeps-", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fdiagnostics-add-output", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fdiagnostics-format=", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fdiagnostics-set-output", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fdump-", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-flto", ROLE_LTO, 0},
        {"-flto=", ROLE_LTO, JOINED},
        {"-fmem-report", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fmodule-file=", ROLE_INPUT_LIST, JOINED},
        {"-fmodule-mapper=", ROLE_PLAIN, JOINED | MODULE_CACHE},
        {"-fmodule-output", ROLE_PLAIN, JOINED | MODULE_CACHE},
        {"-fmodules", ROLE_PLAIN, MODULE_CACHE},
        {"-fmodules-ts", ROLE_PLAIN, MODULE_CACHE},
        {"-fopt-info", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-foptimization-record-", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fproc-stat-report", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fprofile-note=", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-framework", ROLE_PLAIN, SEPARATE},
        {"-frandom-seed=", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fsave-optimization-record", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fsyntax-only", ROLE_GOAL_CHECK, NOT_REPLAYED},
        {"-fthin-link-bitcode=", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-ftime-", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-fuse-ld=", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-g1", ROLE_PLAIN, PUBLIC},
        {"-g2", ROLE_PLAIN, PUBLIC},
        {"-g3", ROLE_PLAIN, PUBLIC},
        {"-gen-cdb-fragment-path", ROLE_PLAIN, SEPARATE | NOT_REPLAYED},
        {"-idirafter", ROLE_SEARCH_FOLDER, SEPARATE | JOINED},
        {"-iframework", ROLE_PLAIN, SEPARATE},
        {"-imacros", ROLE_FORCED_INCLUDE, SEPARATE},
        {"-imultiarch", ROLE_PLAIN, SEPARATE},
        {"-imultilib", ROLE_PLAIN, SEPARATE},
        {"-include", ROLE_FORCED_INCLUDE, SEPARATE},
        {"-include-pch", ROLE_FORCED_INCLUDE, SEPARATE | USES_PCH},
        {"-install_name", ROLE_PLAIN, SEPARATE},
        {"-iprefix", ROLE_PLAIN, SEPARATE},
        {"-iquote", ROLE_SEARCH_FOLDER, SEPARATE | JOINED},
        {"-isysroot", ROLE_SYSROOT, SEPARATE | JOINED},
        {"-isystem", ROLE_SEARCH_FOLDER, SEPARATE | JOINED},
        {"-isystem-after", ROLE_PLAIN, SEPARATE},
        {"-ivfsoverlay", ROLE_PLAIN, SEPARATE},
        {"-iwithprefix", ROLE_PLAIN, SEPARATE},
        {"-iwithprefixbefore", ROLE_PLAIN, SEPARATE},
        {"-iwithsysroot", ROLE_PLAIN, SEPARATE},
        {"-l", ROLE_LIBRARY, SEPARATE | JOINED | NOT_REPLAYED},
        {"-m32", ROLE_PLAIN, PUBLIC},
        {"-m64", ROLE_PLAIN, PUBLIC},
        {"-main-file-name", ROLE_PLAIN, SEPARATE},
        {"-march", ROLE_PLAIN, JOINED},
        {"-mcpu", ROLE_PLAIN, JOINED},
        {"-mllvm", ROLE_PLAIN, SEPARATE},
        {"-mtune", ROLE_PLAIN, JOINED},
        {"-no-pie", ROLE_PLAIN, NOT_REPLAYED},
        {"-o", ROLE_OUTPUT, SEPARATE | JOINED | OWN_FILE | NOT_REPLAYED},
        {"-obj", ROLE_PLAIN, JOINED},
        {"-pie", ROLE_PLAIN, NOT_REPLAYED},
        {"-pthread", ROLE_PLAIN, PUBLIC},
        {"-rdynamic", ROLE_PLAIN, NOT_REPLAYED},
        {"-resource-dir", ROLE_PLAIN, SEPARATE},
        {"-rpath", ROLE_PLAIN, SEPARATE},
        {"-save-stats", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-save-temps", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-serialize-diagnostics", ROLE_PLAIN, SEPARATE | NOT_REPLAYED},
        {"-shared", ROLE_PLAIN, NOT_REPLAYED | PUBLIC},
        {"-soname", ROLE_PLAIN, SEPARATE},
        {"-specs", ROLE_PLAIN, SEPARATE},
        {"-static", ROLE_PLAIN, NOT_REPLAYED | PUBLIC},
        {"-static-", ROLE_PLAIN, JOINED | NOT_REPLAYED},
        {"-std=", ROLE_PLAIN, JOINED},
        {"-target", ROLE_TARGET, SEPARATE},
        {"-u", ROLE_PLAIN, SEPARATE},
        {"-working-directory", ROLE_PLAIN, SEPARATE},
        {"-wrapper", ROLE_PLAIN, SEPARATE},
        {"-x", ROLE_LANGUAGE, SEPARATE | JOINED},
        {"-z", ROLE_PLAIN, SEPARATE | NOT_REPLAYED},
};

const size_t compiler_option_count = sizeof(compiler_options) / sizeof(*compiler_options);

bool option_starts(const char *word)
{
	return word[0] == '-' && word[1];
}

/* The longest name that fits. Those that are prefixes of `word` sort before it, the shortest first.
 */
static const struct compiler_option *find(const char *word)
{
	size_t end = 0;
	for (size_t high = compiler_option_count; end < high;) {
		size_t middle = end + (high - end) / 2;
		if (strcmp(compiler_options[middle].name, word) <= 0)
			end = middle + 1;
		else
			high = middle;
	}
	while (end-- && compiler_options[end].name[1] == word[1]) {
		const struct compiler_option *option = &compiler_options[end];
		size_t length = strlen(option->name);
		if (!strncmp(word, option->name, length) &&
		    (!word[length] || option->traits & JOINED ||
		     (option->traits & EQUALS && word[length] == '=')))
			return option;
	}
	return NULL;
}

static struct option_use read_one(const char *word, const char *next)
{
	const struct compiler_option *option = option_starts(word) ? find(word) : NULL;
	struct option_use use = {.word = word, .length = 1};
	if (!option)
		return use;
	const char *rest = word + strlen(option->name);
	use.option = *option;
	if (*rest) {
		use.value = rest + !(option->traits & JOINED);
	} else if (option->traits & SEPARATE && next) {
		use.value = next;
		use.length = 2;
	}
	return use;
}

struct option_use option_read(const char *const *words, size_t left)
{
	struct option_use use = read_one(words[0], left > 1 ? words[1] : NULL);
	if (use.option.role != ROLE_PASS_ON || !use.value)
		return use;
	use = read_one(use.value, left > 3 && !strcmp(words[2], words[0]) ? words[3] : NULL);
	use.length *= 2;
	use.is_passed_on = true;
	return use;
}
