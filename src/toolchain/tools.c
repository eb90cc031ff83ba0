#include "toolchain/tools.h"

#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum launcher tool_launcher(const char *name)
{
	if (!strcmp(name, "ccache"))
		return LAUNCHER_CCACHE;
	return text_among(name, "sccache distcc icecc icerun buildcache pump gomacc rewrapper")
	               ? LAUNCHER_REMOTE
	               : LAUNCHER_NONE;
}

/* Also matches with a prefix or a version, as in `aarch64-linux-gnu-ar` and `llvm-ar-19`. */
static bool is_variant_of(const char *name, const char *names)
{
	char stem[64];
	size_t end = strlen(name);
	const char *dash = strrchr(name, '-');
	if (dash && isdigit((unsigned char)dash[1]))
		end = (size_t)(dash - name);
	size_t start = end;
	while (start && name[start - 1] != '-')
		start--;
	if (end - start >= sizeof(stem))
		return false;
	memcpy(stem, name + start, end - start);
	stem[end - start] = '\0';
	return text_among(stem, names);
}

bool tool_is_linker(const char *name)
{
	return is_variant_of(name, "ld ld.bfd ld.gold ld.lld ld.mold lld mold gold");
}

bool tool_links_quickly(const char *name, const struct command_line *line)
{
	return command_line_find(line, "-fuse-ld=lld* -fuse-ld=mold --ld-path=*") ||
	       strstr(name, "lld") || strstr(name, "mold");
}

bool tool_has_serial_lto(const struct command_line *line)
{
	return line->lto && text_among(line->lto, "-flto -flto=1 -flto=full");
}

bool tool_is_archiver(const char *name)
{
	return is_variant_of(name, "ar ranlib");
}

const char *tool_archive_of(const struct command_line *line)
{
	VEC_EACH(operand, &line->operands)
		if (text_among(path_extension(*operand), ".a .lib"))
			return *operand;
	return NULL;
}

bool tool_is_probe_path(const char *path)
{
	static const char *const marks[] = {"CMakeFiles/CMakeTmp", "CMakeFiles/CMakeScratch",
	                                    "/CompilerIdC",        "CMakeCCompiler",
	                                    "CMakeCXXCompiler",    "cmTC_",
	                                    "meson-private",       "/ffconf.",
	                                    ".conf_check_",        "dub_platform_probe",
	                                    ".sconf_temp"};
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (strstr(path, marks[i]))
			return true;
	const char *base = path_base(path);
	return text_starts(base, "conftest.") || strstr(path, "/out/flag_check.") ||
	       (strstr(path, "/cg") && text_equal(base, "dummy.c")) ||
	       text_among(base, "conftest conftest1.c conftest2.c conftest.dir");
}

static bool discards_output(const struct command_line *line)
{
	return line->goal >= GOAL_CHECK || (line->output && (!strcmp(line->output, "/dev/null") ||
	                                                     strstr(line->output, ".tmp_")));
}

bool tool_is_probing(const struct command_line *line, const char *directory)
{
	if (!line->sources.count && !line->operands.count)
		return line->options.count && !line->output;
	if (command_line_find(line, "-### --version --help -dumpmachine -dumpversion "
	                            "-dumpfullversion -print-* --print-*"))
		return true;
	VEC_EACH(source, &line->sources)
		if (!strcmp(source->spelling, "/dev/null") ||
		    (!strcmp(source->spelling, "-") && command_line_find(line, "--crate-name*")) ||
		    tool_is_probe_path(source->spelling) ||
		    (text_among(path_base(source->spelling), "- dummy.c") && discards_output(line)))
			return true;
	VEC_EACH(operand, &line->operands)
		if (tool_is_probe_path(*operand))
			return true;
	return tool_is_probe_path(directory) || (line->output && tool_is_probe_path(line->output));
}

bool tool_is_shell(const char *name)
{
	return text_among(name, "sh bash dash ash ksh zsh busybox");
}

bool tool_is_scheduler(const char *name)
{
	return text_among(name, TOOL_MAKES
	                  " ninja ninja-build samu n2 cargo dub xmake b2 bjam jam tup redo");
}

bool tool_is_local_prefix(const char *name)
{
	return text_among(name, "env nice ionice nohup time");
}
