#include "toolchain/command_line.h"

#include "base/path.h"
#include "base/text.h"
#include "toolchain/response_file.h"

#include <string.h>

/* Options of either compiler whose value is the next word. */
static const char takes_value[] =
        "-A -B -D -F -I -J -L -MF -MJ -MQ -MT -T -U -Xanalyzer -Xassembler -Xclang -Xlinker "
        "-Xpreprocessor "
        "-Xarch_device -Xarch_host -Xcuda-fatbinary -Xcuda-ptxas -Xopenmp-target -Xoffload-linker "
        "-arch -aux-info "
        "-dependency-dot -dependency-file -dumpbase -dumpbase-ext -dumpdir -e -framework "
        "-gen-cdb-fragment-path "
        "-idirafter -iframework -imacros -imultiarch -imultilib -include -include-pch "
        "-install_name -iprefix -iquote "
        "-isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix -iwithprefixbefore "
        "-iwithsysroot -cxx-isystem -l "
        "-main-file-name -mllvm -o -resource-dir -rpath -serialize-diagnostics -soname -specs "
        "-target -u "
        "-working-directory -wrapper -x -z --config --define-macro --imacros --include "
        "--include-directory "
        "--language --output --param --serialize-diagnostics --specs --sysroot";

static const struct {
	const char *extensions, *names; /* as after -x */
	struct source source;
} source_types[] = {
        {".c .i", "c cpp-output", {.language = LANGUAGE_C}},
        {".h", "c-header", {.language = LANGUAGE_C, .is_header = true}},
        {".cc .cp .cxx .cpp .CPP .c++ .C .CC .ii",
         "c++ c++-cpp-output",
         {.language = LANGUAGE_CXX}},
        {".hh .H .hp .hxx .hpp .HPP .h++ .tcc",
         "c++-header c++-system-header c++-user-header",
         {.language = LANGUAGE_CXX, .is_header = true}},
        {".cppm .ccm .cxxm .c++m .ixx",
         "c++-module",
         {.language = LANGUAGE_CXX, .is_module = true}},
        {".s .S .sx .asm", "assembler assembler-with-cpp", {.language = LANGUAGE_ASSEMBLY}},
        {".d", "d", {.language = LANGUAGE_D}},
        {".f .for .ftn .f90 .f95 .f03 .f08 .F .FOR .F90 .F95 .F03 .F08 .fpp",
         "f77 f95 f77-cpp-input f95-cpp-input",
         {.language = LANGUAGE_FORTRAN}},
        {".rs", "", {.language = LANGUAGE_RUST}},
        {".m .mm .M .cu .hip .cl .ll .pcm .adb .go", "", {.language = LANGUAGE_OTHER}},
};

static const struct {
	const char *options;
	enum goal goal;
} goals[] = {
        {"-c --compile --precompile", GOAL_OBJECT},
        {"-S --assemble", GOAL_ASSEMBLY},
        {"-fsyntax-only --analyze", GOAL_CHECK},
        {"-E -M -MM --preprocess --dependencies --user-dependencies", GOAL_PREPROCESS},
};

/* `language` is that of the -x in force, if any. */
static void add_operand(struct command_line *line, const char *word, const char *language)
{
	struct source source = {.language = LANGUAGE_OTHER};
	bool is_source = language || !strcmp(word, "-");
	for (size_t i = 0; i < COUNT_OF(source_types); i++) {
		if (language ? text_among(language, source_types[i].names)
		             : text_among(path_extension(word), source_types[i].extensions)) {
			source = source_types[i].source;
			is_source = true;
		}
	}
	source.spelling = word;
	if (is_source)
		VEC_ADD(&line->sources, source);
	else
		VEC_ADD(&line->operands, word);
}

/* The value of an option spelled `-o VALUE`, `-oVALUE`, `--output VALUE` or `--output=VALUE`. */
static const char *value_of(const char *word, const char *next, const char *short_name,
                            const char *long_name)
{
	const char *rest = text_after(word, long_name);
	if (rest && *rest)
		return *rest == '=' ? rest + 1 : NULL;
	if (!rest)
		rest = text_after(word, short_name);
	return rest && !*rest ? next : rest;
}

static void add_input_option(struct command_line *line, struct arena *arena, const char *word,
                             const char *next)
{
	const char *value;
	if (next && text_among(word, "-include -include-pch -imacros --include")) {
		VEC_ADD(&line->forced_includes, next);
		VEC_ADD(&line->option_inputs, next);
	} else if (next && text_among(word, "-T -Xlinker")) {
		VEC_ADD(&line->option_inputs, next);
	} else if (text_starts(word, "-Wl,") || text_starts(word, "-fmodule-file=")) {
		char *rest = arena_text(arena, word);
		while ((value = strsep(&rest, ",=")))
			if (*value && *value != '-')
				VEC_ADD(&line->option_inputs, value);
	} else if ((value = value_of(word, next, "-L", "--library-directory"))) {
		VEC_ADD(&line->library_folders, value);
	} else if ((value = value_of(word, next, "-l", "--library"))) {
		VEC_ADD(&line->libraries, value);
	} else if ((value = value_of(word, next, "-MF", "-dependency-file"))) {
		line->depfile = value;
	}
}

static void add_option(struct command_line *line, const char *word, const char *next,
                       const char **language)
{
	const char *value;
	VEC_ADD(&line->options, word);
	if (text_among(word, "-Xclang -Xpreprocessor") && next && *next == '-')
		VEC_ADD(&line->options, next);
	else if ((value = value_of(word, next, "-x", "--language")))
		*language = strcmp(value, "none") ? value : NULL;
	else if (!text_starts(word, "-objc") && (value = value_of(word, next, "-o", "--output")))
		line->output = value;
	else if ((value = value_of(word, next, "-isysroot", "--sysroot")))
		line->sysroot = value;
	else if ((value = value_of(word, next, "-target", "--target")))
		line->target = value;
	for (size_t i = 0; i < COUNT_OF(goals); i++)
		if (goals[i].goal > line->goal && text_among(word, goals[i].options))
			line->goal = goals[i].goal;
}

static bool only_precompiles_headers(const struct command_line *line)
{
	VEC_EACH(source, &line->sources)
		if (!source->is_header)
			return false;
	return line->sources.count && !line->operands.count;
}

void command_line_parse(struct command_line *line, struct arena *arena, const char *const *words,
                        size_t count)
{
	text_list all = {0};
	const char *language = NULL;
	bool options_ended = false;
	*line = (struct command_line){0};
	for (size_t i = 0; i < count; i++)
		line->is_incomplete |= !response_file_expand(arena, words[i], &all);
	for (size_t i = 0; i < all.count; i++) {
		const char *word = all.items[i];
		if (options_ended || word[0] != '-' || !word[1]) {
			add_operand(line, word, language);
		} else if (!strcmp(word, "--")) {
			options_ended = true;
		} else {
			bool has_value = i + 1 < all.count && text_among(word, takes_value);
			const char *next = has_value ? all.items[++i] : NULL;
			add_option(line, word, next, &language);
			/* CMake spells it -Xclang -include -Xclang FILE. */
			if (next && !strcmp(word, "-Xclang") && i + 2 < all.count &&
			    !strcmp(all.items[i + 1], word))
				add_input_option(line, arena, next, all.items[i + 2]);
			else
				add_input_option(line, arena, word, next);
		}
	}
	if (line->goal == GOAL_LINK && only_precompiles_headers(line))
		line->goal = GOAL_OBJECT;
	line->words = all;
}

void command_line_release(struct command_line *line)
{
	text_list *lists[] = {&line->words,           &line->options,       &line->operands,
	                      &line->forced_includes, &line->option_inputs, &line->libraries,
	                      &line->library_folders};
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		VEC_RELEASE(lists[i]);
	VEC_RELEASE(&line->sources);
	*line = (struct command_line){0};
}

bool command_line_matches(const char *option, const char *patterns)
{
	while (*patterns) {
		size_t length = strcspn(patterns, " ");
		bool is_prefix = length && patterns[length - 1] == '*';
		if (!strncmp(option, patterns, length - is_prefix) &&
		    (is_prefix || !option[length]))
			return true;
		patterns += length + (patterns[length] == ' ');
	}
	return false;
}

const char *command_line_find(const struct command_line *line, const char *patterns)
{
	for (size_t i = line->options.count; i--;)
		if (command_line_matches(line->options.items[i], patterns))
			return line->options.items[i];
	return NULL;
}

const char *command_line_output_of(const struct command_line *line, struct arena *arena,
                                   const struct source *source)
{
	if (line->goal == GOAL_CHECK)
		return NULL;
	if (source && source->output)
		return source->output;
	if (line->output)
		return strcmp(line->output, "-") ? line->output : NULL;
	if (line->goal == GOAL_LINK)
		return "a.out";
	if (!source || line->goal == GOAL_PREPROCESS)
		return NULL;
	if (source->is_header)
		return arena_format(arena, "%s.gch", source->spelling);
	const char *extension = command_line_find(line, "--precompile") ? ".pcm"
	                        : line->goal == GOAL_ASSEMBLY           ? ".s"
	                                                                : ".o";
	return path_with_extension(arena, path_base(source->spelling), extension);
}

bool command_line_is_c_source(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(source_types); i++)
		if (text_among(path_extension(path), source_types[i].extensions))
			return source_types[i].source.language <= LANGUAGE_CXX &&
			       !source_types[i].source.is_header;
	return false;
}

static bool has_object(const text_list *paths)
{
	VEC_EACH(operand, paths)
		if (text_among(path_extension(*operand), ".o .obj .lo .os .a .so .lib .bc") ||
		    strstr(*operand, ".so."))
			return true;
	return false;
}

bool command_line_has_objects(const struct command_line *line)
{
	return has_object(&line->operands) || has_object(&line->option_inputs);
}

bool command_line_takes_value(const char *option)
{
	return text_among(option, takes_value);
}
