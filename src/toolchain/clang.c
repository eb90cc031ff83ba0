/*
 * Clang is timed with -ftime-trace, and gives its include graph with -dependency-dot. Both go
 * through -Xclang, which also traces failed compiles, and both write to pipes, so several sources
 * can share them. Clang 14 cannot be given a path, and its trace is fetched from beside the output.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "profile/declaring_files.h"
#include "profile/include_dot.h"
#include "toolchain/clang_config.h"
#include "toolchain/clang_trace.h"
#include "toolchain/family.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	ROUTE_PIPE,
	ROUTE_BESIDE_OUTPUT,
	ROUTE_COUNT
};
enum {
	TRACE_CHANNEL,
	GRAPH_CHANNEL
};
enum {
	VERBOSE_GRANULARITY_US = 50
};
enum {
	FIRST_WITH_NO_UNUSED_ARGUMENTS = 14,
	FIRST_WITH_TRACE_PATH = 15,
	FIRST_WITH_TRACE_VERBOSE = 19,
	CRASHES_ON_MODULES = 16
};
enum {
	FATAL_ERROR_CODE = 70,
	SUBPROCESS_CRASH_CODE = 254
};

#define OWN_TRACE "-ftime-trace -ftime-trace=*"

/* The word after `option` in the command that -v printed. */
static const char *shown_value(struct arena *arena, const char *banner, const char *option)
{
	const char *value = strstr(banner, option);
	if (!value)
		return NULL;
	value += strlen(option);
	bool quoted = *value == '"';
	return arena_copy(arena, value + quoted, strcspn(value + quoted, quoted ? "\"" : " \n"));
}

static bool recognise(struct compiler *compiler, struct arena *arena, const char *macros,
                      const char *banner)
{
	compiler->major = family_macro(macros, "__clang_major__");
	if (compiler->major < 0)
		return false;
	compiler->version = arena_format(arena, "%d.%d.%d", compiler->major,
	                                 family_macro(macros, "__clang_minor__"),
	                                 family_macro(macros, "__clang_patchlevel__"));
	compiler->sysroot = shown_value(arena, banner, " -isysroot ");
	compiler->target = shown_value(arena, banner, " -triple ");
	clang_config_note_folders(compiler, arena, banner);
	return true;
}

static bool uses_modules(const struct command_line *line)
{
	VEC_EACH(source, &line->sources)
		if (source->is_module || text_ends(source->spelling, ".pcm"))
			return true;
	return command_line_find(line, "-fmodule-output*");
}

static bool has_harmless_options(const struct timing *timing, const struct command_line *line,
                                 struct err *why_not)
{
	const char *target = line->target           ? line->target
	                     : timing->line->target ? timing->line->target
	                                            : timing->compiler->target;
	const char *option = command_line_find(
	        line, "-grecord-command-line -grecord-gcc-switches -frecord-command-line "
	              "-frecord-gcc-switches -gcodeview -MJ* -gen-cdb-fragment-path -v --verbose");
	if (!option)
		option = command_line_find(line, "-fembed-bitcode*") ? "-fembed-bitcode"
		         : text_from_env("RC_DEBUG_OPTIONS")         ? "RC_DEBUG_OPTIONS"
		         : text_from_env("CC_PRINT_OPTIONS")         ? "CC_PRINT_OPTIONS"
		                                                     : NULL;
	if (option)
		return err_set(why_not, "%s would show the flags that tracing adds",
		               text_starts(option, "-MJ") ? "-MJ" : option);
	if (target && strstr(target, "windows") && command_line_find(line, "-g*"))
		return err_set(
		        why_not,
		        "debug information for Windows would show the flags that tracing adds");
	if ((option = command_line_find(line,
	                                "--config* -emit-ast -rewrite-* --analyze -cc1 "
	                                "--driver-mode=cl -working-directory* -gen-reproducer*")))
		return err_set(why_not, "tracing is not safe with %.*s", (int)strcspn(option, "="),
		               option);
	if (timing->compiler->major == CRASHES_ON_MODULES && uses_modules(line))
		return err_set(why_not, "Clang 16 crashes when it traces a module interface");
	return true;
}

static bool has_harmless_config(const struct timing *timing, struct err *why_not)
{
	const char *edits = text_from_env("CCC_OVERRIDE_OPTIONS");
	struct command_line line;
	text_list words = {0};
	bool includes_file = false;
	if (edits && *edits != '#')
		return err_set(why_not, "CCC_OVERRIDE_OPTIONS would show the flags that tracing "
		                        "adds, unless it starts with #");
	clang_config_add_words(timing, &words);
	VEC_EACH(word, &words)
		includes_file |= **word == '@';
	command_line_parse(&line, timing->arena, words.items, includes_file ? 0 : words.count);
	bool ok = (!includes_file && !command_line_find(&line, OWN_TRACE " -dependency-dot")) ||
	          err_set(why_not, "there is a trace, a graph or another file");
	ok = (ok && has_harmless_options(timing, &line, why_not)) ||
	     err_set(why_not, "in Clang's .cfg files or CCC_OVERRIDE_OPTIONS, %s", why_not->text);
	command_line_release(&line);
	VEC_RELEASE(&words);
	return ok;
}

/* Does the front end write a temporary file, which then also names the trace? */
static bool has_temporary_output(const struct command_line *line)
{
	return line->goal == GOAL_LINK ||
	       command_line_find(line, "-fno-integrated-as -no-integrated-as");
}

/* Where a plain -ftime-trace puts the trace of `source`; NULL if that is no sensible place. */
static const char *default_trace_path(const struct timing *timing, const struct source *source)
{
	const char *output = command_line_output_of(timing->line, timing->arena, source);
	if (!output || text_starts(output, "/dev/") || has_temporary_output(timing->line) ||
	    command_line_find(timing->line, "-save-temps* --save-temps*"))
		return NULL;
	return path_resolve(timing->paths, path_with_extension(timing->arena, output, ".json"));
}

static bool is_named_by_command(const struct timing *timing, const char *path)
{
	VEC_EACH(word, &timing->line->words)
		if (text_ends(*word, path_base(path)))
			return true;
	return false;
}

/* Compiles to x.o and x.lo would both write x.json. So a path is locked, as one byte of a shared
 * lock file.
 */
static bool reserve(struct timing *timing, const char *path)
{
	struct flock range = {
	        .l_type = F_WRLCK, .l_start = (off_t)(hash_text(path) >> 34), .l_len = 1};
	if (timing->lock <= 0)
		timing->lock = file_open_lock(
		        path_join(timing->arena, timing->scratch_parent, "lock.traces"));
	return !fcntl(timing->lock, F_OFD_SETLK, &range) || errno != EAGAIN;
}

static bool prepare_beside_output(struct timing *timing, struct launch *launch, struct err *why_not)
{
	const struct command_line *line = timing->line;
	if (uses_modules(line) || command_line_find(line, "-save-temps* --save-temps*"))
		return err_set(why_not,
		               "this Clang would scatter several traces for such a command");
	if (has_temporary_output(line) && line->goal <= GOAL_OBJECT) {
		char *folder = path_join(timing->arena, timing->scratch_parent, "scratch.XXXXXX");
		if (!(timing->scratch = mkdtemp(folder)))
			return err_errno(why_not, "cannot make a folder for the trace");
		VEC_ADD(&launch->variables, arena_format(timing->arena, "TMPDIR=%s", folder));
	}
	VEC_EACH(source, &line->sources) {
		if (source->language > LANGUAGE_CXX || (timing->scratch && source->is_header))
			return err_set(
			        why_not,
			        "this Clang would scatter several traces for such a command");
		if (timing->scratch)
			continue;
		const char *path = default_trace_path(timing, source);
		if (!path || access(path_parent(timing->arena, path), W_OK))
			return err_set(why_not, "this Clang writes its trace beside the output, "
			                        "and this command has no such place");
		if (!reserve(timing, path) || file_exists(path) ||
		    is_named_by_command(timing, path))
			return err_set(why_not, "this Clang writes its trace beside the output, "
			                        "where a .json file of that name exists");
	}
	return true;
}

static void add_front_end_flag(text_list *flags, const char *flag)
{
	VEC_ADD(flags, "-Xclang");
	VEC_ADD(flags, flag);
}

static bool add_trace_flags(struct timing *timing, struct launch *launch, text_list *flags,
                            struct err *why_not)
{
	struct channel *trace = &timing->channels[TRACE_CHANNEL];
	if (timing->route == ROUTE_BESIDE_OUTPUT) {
		if (!prepare_beside_output(timing, launch, why_not))
			return false;
		add_front_end_flag(flags, "-ftime-trace");
	} else {
		if (timing->compiler->major < FIRST_WITH_TRACE_PATH)
			return err_set(why_not, "this Clang cannot be given a path for its trace");
		if (!timing_open_pipe(timing, trace, launch, why_not))
			return false;
		add_front_end_flag(flags,
		                   arena_format(timing->arena, "-ftime-trace=%s", trace->path));
	}
	if (timing->compiler->major >= FIRST_WITH_TRACE_VERBOSE)
		add_front_end_flag(flags, "-ftime-trace-verbose");
	if (timing->level == LEVEL_VERBOSE)
		add_front_end_flag(flags,
		                   arena_format(timing->arena, "-ftime-trace-granularity=%d",
		                                timing->is_self_test ? 0 : VERBOSE_GRANULARITY_US));
	return true;
}

static bool add_graph_flags(struct timing *timing, struct launch *launch, text_list *flags,
                            struct err *why_not)
{
	struct channel *graph = &timing->channels[GRAPH_CHANNEL];
	if (!timing_open_pipe(timing, graph, launch, why_not))
		return false;
	add_front_end_flag(flags, "-dependency-dot");
	add_front_end_flag(flags, graph->path);
	return true;
}

/*
 * The driver edits its own command line as this variable says: # for silence, and ^ to put a word
 * first. So Bear, or a script that logs commands, sees only the build's own flags.
 */
static void pass_flags(struct timing *timing, struct launch *launch, const text_list *flags)
{
	const char *theirs = text_from_env("CCC_OVERRIDE_OPTIONS");
	struct buf variable = {0};
	buf_format(&variable, "CCC_OVERRIDE_OPTIONS=%s", theirs ? theirs : "#");
	for (size_t i = flags->count; i--;)
		buf_format(&variable, " ^%s", flags->items[i]);
	VEC_ADD(&launch->variables, arena_text(timing->arena, variable.data));
	buf_release(&variable);
}

static bool prepare(struct timing *timing, struct launch *launch, struct err *why_not)
{
	text_list flags = {0};
	/* Clang may take an input that we took for a source as one for the linker. */
	bool can_silence = timing->compiler->major >= FIRST_WITH_NO_UNUSED_ARGUMENTS;
	if (can_silence)
		VEC_ADD(&flags, "--start-no-unused-arguments");
	/* Where the user asks for either file, Clang would write only one of the two. */
	bool ok = has_harmless_options(timing, timing->line, why_not) &&
	          has_harmless_config(timing, why_not) &&
	          (command_line_find(timing->line, OWN_TRACE) ||
	           add_trace_flags(timing, launch, &flags, why_not)) &&
	          (command_line_find(timing->line, "-dependency-dot") ||
	           add_graph_flags(timing, launch, &flags, why_not));
	if (can_silence)
		VEC_ADD(&flags, "--end-no-unused-arguments");
	if (ok)
		pass_flags(timing, launch, &flags);
	VEC_RELEASE(&flags);
	return ok;
}

/* The traces of one run, each already moved to the invocation's clock. */
struct collected {
	struct timing *timing;
	const struct outcome *outcome;
	VEC(struct clang_trace) traces;
};

static bool is_from_this_run(const struct collected *collected, const struct clang_trace *trace)
{
	int64_t offset_us = trace->facts.beginning_us - collected->outcome->start_us;
	return !trace->facts.beginning_us ||
	       (offset_us >= 0 && offset_us <= collected->outcome->wall_us);
}

/* Several compiler processes may have written one after another. */
static bool read_traces(struct collected *collected, int fd, bool is_private, struct err *err)
{
	struct json_stream stream;
	json_stream_init(&stream, json_read_fd, &fd);
	while (json_peek(&stream) != EOF) {
		struct clang_trace trace;
		if (clang_trace_read(&trace, &stream, collected->timing->paths) &&
		    (is_private || is_from_this_run(collected, &trace)))
			VEC_ADD(&collected->traces, trace);
		else
			profile_release(&trace.profile);
	}
	json_stream_release(&stream);
	return !stream.failed || err_set(err, "Clang's trace is unreadable: %s", stream.err.text);
}

static bool starts_as_trace(int fd)
{
	char start[sizeof("{\"traceEvents\"")] = {0};
	return pread(fd, start, sizeof(start) - 1, 0) > 0 && !strcmp(start, "{\"traceEvents\"");
}

static bool read_trace_file(struct collected *collected, const char *path, bool remove_it,
                            struct err *err)
{
	struct stat status;
	int fd = path && !stat(path, &status) && S_ISREG(status.st_mode)
	                 ? open(path, O_RDONLY | O_CLOEXEC)
	                 : -1;
	bool is_trace = fd >= 0 && starts_as_trace(fd);
	if (is_trace && remove_it)
		unlink(path);
	bool ok = !is_trace || read_traces(collected, fd, false, err);
	file_close(&fd);
	return ok;
}

static const char *own_trace_path(const struct timing *timing, const struct source *source,
                                  const char *option)
{
	struct stat status;
	const char *given = text_after(option, "-ftime-trace=");
	const char *usual = default_trace_path(timing, source);
	if (!given)
		return usual;
	if (stat(given, &status) || !S_ISDIR(status.st_mode))
		return timing->line->sources.count == 1 ? given : NULL;
	return usual ? path_join(timing->arena, given, path_base(usual)) : NULL;
}

static bool gather_traces(struct collected *collected, struct err *err)
{
	struct timing *timing = collected->timing;
	const char *own = command_line_find(timing->line, OWN_TRACE);
	const struct channel *channel = &timing->channels[TRACE_CHANNEL];
	text_list names = {0};
	bool ok = true;
	if (channel->path)
		return read_traces(collected, channel_rewind(channel), true, err);
	if (timing->scratch) {
		file_list(timing->arena, timing->scratch, &names);
		VEC_EACH(name, &names)
			ok &= read_trace_file(collected,
			                      path_join(timing->arena, timing->scratch, *name),
			                      false, err);
		VEC_RELEASE(&names);
		return ok;
	}
	VEC_EACH(source, &timing->line->sources)
		ok &= read_trace_file(collected,
		                      own ? own_trace_path(timing, source, own)
		                          : default_trace_path(timing, source),
		                      !own, err);
	return ok;
}

/* Hand-written assembly never reaches the front end, unless it is preprocessed first. */
static bool reaches_front_end(const struct source *source)
{
	return source->language != LANGUAGE_ASSEMBLY ||
	       !text_among(path_extension(source->spelling), ".s .asm");
}

/* The unit that the `index`th of `count` results belongs to; NULL if they do not divide evenly. */
static struct unit_timing *owner(const struct timing *timing, size_t index, size_t count)
{
	size_t owners = 0;
	VEC_EACH(source, &timing->line->sources)
		owners += reaches_front_end(source);
	if (!owners || count % owners)
		return NULL;
	size_t wanted = index / (count / owners);
	for (struct unit_timing *unit = timing->units;; unit++)
		if (reaches_front_end(unit->source) && !wanted--)
			return unit;
}

static int compare_beginnings(const void *a, const void *b)
{
	return compare_i64(((const struct clang_trace *)a)->facts.beginning_us,
	                   ((const struct clang_trace *)b)->facts.beginning_us);
}

static void assign_traces(struct collected *collected)
{
	VEC_SORT(&collected->traces, compare_beginnings);
	for (size_t i = 0; i < collected->traces.count; i++) {
		struct clang_trace *trace = &collected->traces.items[i];
		struct unit_timing *unit = owner(collected->timing, i, collected->traces.count);
		if (unit) {
			bool on_clock =
			        trace->facts.beginning_us && is_from_this_run(collected, trace);
			profile_absorb(&unit->profile, &trace->profile,
			               on_clock ? trace->facts.beginning_us -
			                                  collected->outcome->start_us
			                        : unit->active_us);
			unit->active_us += trace->duration_us;
		}
		profile_release(&trace->profile);
	}
}

/* Clang's graph has no edge for -include, since no file holds that directive. */
static void add_forced_includes(struct timing *timing, struct unit_timing *unit,
                                const text_list *files)
{
	VEC_EACH(spelling, &timing->line->forced_includes) {
		const char *path =
		        file_exists(*spelling) ? path_resolve(timing->paths, *spelling) : NULL;
		for (size_t i = 0; !path && i < files->count; i++)
			path = path_ends(files->items[i], *spelling) ? files->items[i] : NULL;
		if (path)
			profile_add_include(&unit->profile, unit->path, path, 0);
	}
}

static void assign_graphs(struct timing *timing)
{
	struct buf text = {0};
	text_list graphs = {0};
	const char *sysroot =
	        timing->line->sysroot ? timing->line->sysroot : timing->compiler->sysroot;
	channel_read(&timing->channels[GRAPH_CHANNEL], &text);
	for (const char *at = buf_text(&text); (at = include_dot_find(at)); at++)
		VEC_ADD(&graphs, at);
	for (size_t i = 0; i < graphs.count; i++) {
		struct unit_timing *unit = owner(timing, i, graphs.count);
		text_list files = {0};
		if (!unit)
			break;
		include_dot_read(graphs.items[i],
		                 &(struct dot_target){&unit->profile, timing->paths, unit->path,
		                                      sysroot ? sysroot : "/", &files});
		add_forced_includes(timing, unit, &files);
		if (!files.count)
			VEC_ADD(&files, unit->path);
		declaring_files_infer(&unit->profile, &files);
		VEC_RELEASE(&files);
	}
	VEC_RELEASE(&graphs);
	buf_release(&text);
}

static bool collect(struct timing *timing, const struct outcome *outcome, struct err *err)
{
	struct collected collected = {.timing = timing, .outcome = outcome};
	bool ok = gather_traces(&collected, err);
	assign_traces(&collected);
	assign_graphs(timing);
	if (ok && !collected.traces.count && command_line_find(timing->line, OWN_TRACE))
		ok = err_set(err,
		             "the command has its own -ftime-trace, and that trace was not found");
	VEC_RELEASE(&collected.traces);
	return ok;
}

static bool is_crash_code(int code)
{
	return code == FATAL_ERROR_CODE || code == SUBPROCESS_CRASH_CODE;
}

static const struct pch_model pch_model = {.pch_building = 1.4,
                                           .pch_loading = 0.05,
                                           .pch_extension = ".pch",
                                           .pch_flag = "-fpch-instantiate-templates",
                                           .pch_instantiates = true,
                                           .instantiates_extern_inline = true};

const struct family clang_family = {
        .pch_model = &pch_model,
        .name = "clang",
        .marks = {"CCC_OVERRIDE_OPTIONS", "-cc1as"},
        .spells_out_names = true,
        .detail = DETAIL_TRACE,
        .routes = ROUTE_COUNT,
        .languages = 1U << LANGUAGE_C | 1U << LANGUAGE_CXX,
        .output_flag = "-o",
        .read_command_line = command_line_parse,
        .recognise = recognise,
        .prepare = prepare,
        .collect = collect,
        .is_crash_code = is_crash_code,
};
