#include "toolchain/compile_flags.h"

#include "base/path.h"
#include "base/text.h"
#include "toolchain/command_line.h"
#include "toolchain/tools.h"

#include <stdlib.h>
#include <string.h>

static const char left_out[] =
        /* What to make, and where. */
        "-c -S -fsyntax-only --compile -o* --output* -M* -Wp,-M* -dependency-* -frandom-seed=* "
        /* Files on the side. */
        "-save-temps* --save-temps* -dump* -aux-info* -fdump-* -fopt-info* -ftime-* -fmem-report* "
        "-fsave-optimization-record* -foptimization-record-* -fprofile-note=* -fproc-stat-report* "
        "-serialize-diagnostics --serialize-diagnostics -gen-cdb-fragment-path -save-stats* "
        "-fcrash-diagnostics* -fdiagnostics-format=* -fdiagnostics-add-output* "
        "-fdiagnostics-set-output* -fthin-link-bitcode=* -fdeps-* -Wa,-a* "
        /* For the linker. */
        "-l* -L* -Wl,* -Xlinker -T* -z -shared -static* -rdynamic -pie -no-pie -fuse-ld=*";
/* These read or write a cache of modules in the build tree. */
static const char obstacles[] =
        "-fmodules -fmodules-ts -fmodule-mapper=* -fmodule-output* --precompile";
static const char *const joined_paths[] = {"-I", "-isystem", "-iquote", "-idirafter"};
static const char separate_paths[] = "-I -isystem -iquote -idirafter";

/* The words of one option: `-D X`, or as CMake writes some, `-Xclang -include -Xclang FILE`. */
static size_t option_length(const char *const *words, size_t left)
{
	if (left >= 4 && text_equal(words[0], "-Xclang") && command_line_takes_value(words[1]) &&
	    text_equal(words[2], "-Xclang"))
		return 4;
	return left >= 2 && command_line_takes_value(words[0]) ? 2 : 1;
}

/* Splits `-Ipath` in two, so that a path is always a word of its own. */
static bool add_search_folder(struct compile_flags *flags, struct arena *arena,
                              const char *const *option, size_t length, const char *folder)
{
	for (size_t i = 0; i < COUNT_OF(joined_paths); i++) {
		const char *rest = text_after(*option, joined_paths[i]);
		const char *path = rest && !*rest && length == 2 ? option[1] : rest;
		if (!path || !*path || strchr("-=$", *path))
			continue;
		const char *absolute = path_join(arena, folder, path);
		const char *real = strstr(absolute, "..") ? path_real(arena, absolute) : NULL;
		VEC_ADD(&flags->words, joined_paths[i]);
		VEC_ADD(&flags->words, real ? real : path_tidy(arena_text(arena, absolute)));
		return true;
	}
	return false;
}

static void add_option(struct compile_flags *flags, struct arena *arena, const char *const *option,
                       size_t length, const char *folder)
{
	bool is_passed_on = length > 1 && text_among(*option, "-Xclang -Xpreprocessor");
	const char *name = option[is_passed_on];
	if (command_line_matches(name, obstacles))
		flags->obstacle = name;
	if (text_starts(name, "-O"))
		flags->optimises = strcmp(name, "-O0") != 0;
	flags->has_pch |= text_among(name, "-include-pch -Winvalid-pch");
	if (text_starts(name, "-x"))
		flags->language = name[2] ? name + 2 : option[length - 1];
	else if (!command_line_matches(name, left_out) &&
	         !add_search_folder(flags, arena, option, length, folder))
		for (size_t i = 0; i < length; i++)
			VEC_ADD(&flags->words, option[i]);
}

void compile_flags_read(struct compile_flags *flags, struct arena *arena, const text_list *command,
                        const char *folder, const char *tool)
{
	struct command_line line;
	text_list rest = {0};
	size_t at = 0;
	*flags = (struct compile_flags){0};
	for (bool found = false; !found && at < command->count; at++) {
		const char *word = command->items[at];
		found = text_equal(path_base(word), tool);
		if (found || !tool_launcher(path_base(word)))
			VEC_ADD(&flags->words, word);
	}
	flags->flags_at = flags->words.count;
	for (; at < command->count; at++) {
		const char *word = command->items[at];
		VEC_ADD(&rest, *word == '@' ? arena_format(arena, "@%s",
		                                           path_join(arena, folder, word + 1))
		                            : word);
	}
	command_line_parse(&line, arena, rest.items, rest.count);
	for (size_t i = 0, length; i < line.words.count && strcmp(line.words.items[i], "--") != 0;
	     i += length) {
		const char *const *option = line.words.items + i;
		length = option_length(option, line.words.count - i);
		if (**option == '@')
			flags->obstacle = *option;
		else if (**option == '-' && (*option)[1])
			add_option(flags, arena, option, length, folder);
	}
	command_line_release(&line);
	VEC_RELEASE(&rest);
}

void compile_flags_add_words(const struct compile_flags *flags, text_list *words,
                             const char *(*move)(void *context, const char *path), void *context)
{
	for (size_t i = 0; i < flags->words.count; i++) {
		const char *word = flags->words.items[i];
		const char *before = i > flags->flags_at ? flags->words.items[i - 1] : "-";
		bool is_path = *word == '/' && (text_among(before, separate_paths) ||
		                                text_among(before, "-include -imacros"));
		VEC_ADD(words, move && is_path ? move(context, word) : word);
	}
}

void compile_flags_release(struct compile_flags *flags)
{
	VEC_RELEASE(&flags->words);
}
