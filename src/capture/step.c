#include "capture/step.h"

#include "base/clock.h"
#include "base/counter.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/git_tree.h"
#include "capture/guard.h"
#include "capture/step_files.h"
#include "preload/process_format.h"
#include "profile/time_report.h"
#include "toolchain/compiler.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const language_names[] = {[LANGUAGE_C] = "c",
                                             [LANGUAGE_CXX] = "c++",
                                             [LANGUAGE_OTHER] = "other",
                                             [LANGUAGE_ASSEMBLY] = "assembly"};

/* Passes over `nice -n 5` or `env A=1`, unless they could change which compiler runs, or how. */
static size_t skip_prefixes(const struct step *step)
{
	size_t at = 0;
	int64_t number;
	while (at + 1 < step->word_count && tool_is_local_prefix(path_base(step->words[at]))) {
		bool is_env = !strcmp(path_base(step->words[at]), "env");
		for (at++; at + 1 < step->word_count; at++) {
			const char *word = step->words[at];
			if (is_env &&
			    (*word == '-' || strstr(word, "PATH=") || text_starts(word, "LD_") ||
			     text_starts(word, "CCACHE_PREFIX")))
				return 0;
			if (is_env ? !strchr(word, '=')
			           : *word != '-' && !text_to_count(word, &number))
				break;
		}
	}
	return at;
}

/* A launcher is named first, as in `ccache gcc`, or reached through a link named like the compiler.
 */
static void find_tool(struct step *step)
{
	size_t at = skip_prefixes(step);
	step->tool_program = at ? path_search(step->arena, step->words[at]) : NULL;
	if (!step->tool_program) {
		at = 0;
		step->tool_program = step->program;
	}
	const char *real = path_real(step->arena, step->tool_program);
	const char *name = path_base(step->words[at]);
	step->launcher_name = tool_launcher(name) || !real ? name : path_base(real);
	step->launcher = tool_launcher(step->launcher_name);
	step->launcher_program = real;
	for (size_t first = at; at + 1 < step->word_count && *step->words[at + 1] != '-' &&
	                        (tool_launcher(path_base(step->words[at])) ||
	                         (at > first && strchr(step->words[at], '=')));)
		at++;
	step->tool_at = at;
	step->tool = path_base(step->words[at]);
}

void step_init(struct step *step)
{
	find_tool(step);
	step->paths.directory = step->directory;
	command_line_parse(&step->line, step->arena, step->words + step->tool_at + 1,
	                   step->word_count - step->tool_at - 1);
	record_init(&step->record, "recorded");
}

const char *step_subject(const struct step *step)
{
	if (step->line.sources.count)
		return step->line.sources.items[0].spelling;
	return step->line.output ? step->line.output : step->tool;
}

void step_release(struct step *step)
{
	record_release(&step->record);
	command_line_release(&step->line);
	path_resolver_release(&step->paths);
}

/* Probing runs the program an extra time, which only a likely compiler should have to put up with.
 */
static bool may_be_compiler(const struct step *step)
{
	const struct command_line *line = &step->line;
	if (step->launcher || tool_is_linker(step->tool) || tool_is_archiver(step->tool))
		return false;
	if (!line->sources.count && !command_line_has_objects(line))
		return false;
	return line->output || line->goal != GOAL_LINK || !program_is_script(step->tool_program);
}

static void identify(struct step *step, const struct location *location)
{
	struct err err;
	struct compiler_query query = {
	        .program = path_join(step->arena, step->directory, step->tool_program),
	        .cache_folder = location->compilers};
	VEC_EACH(source, &step->line.sources)
		if (source->language < LANGUAGE_OTHER && step->level >= LEVEL_DETAILED &&
		    step->line.goal != GOAL_PREPROCESS)
			query.languages[source->language] = true;
	if (!may_be_compiler(step))
		return;
	if (!compiler_look_up(&step->compiler, step->arena, &query, &err))
		step->probe_problem = arena_text(step->arena, err.text);
	if (step->compiler.launcher) {
		step->launcher_name = step->compiler.launcher;
		step->launcher = tool_launcher(step->launcher_name);
		step->launcher_program = path_search(step->arena, step->launcher_name);
	}
}

static enum step_kind classify(const struct step *step)
{
	const struct command_line *line = &step->line;
	bool drives_compiler = step->compiler.family || step->launcher;
	if (tool_is_archiver(step->tool))
		return STEP_ARCHIVE;
	if (tool_is_linker(step->tool))
		return STEP_LINK;
	if (line->goal == GOAL_PREPROCESS)
		return STEP_OTHER;
	if (!line->sources.count)
		return line->goal == GOAL_LINK && (drives_compiler || line->output) &&
		                       command_line_has_objects(line)
		               ? STEP_LINK
		               : STEP_OTHER;
	/* An unknown program counts as a compiler if it is called like one. */
	bool looks_the_part = (line->goal != GOAL_LINK || line->output) &&
	                      file_exists(line->sources.items[0].spelling);
	return drives_compiler || looks_the_part ? STEP_COMPILE : STEP_OTHER;
}

/* Says why no timing can be added, whichever family the compiler is of. */
static bool can_time(const struct step *step, int *route, struct err *why_not)
{
	const struct command_line *line = &step->line;
	bool has_timeable_source = false;
	if (step->level < LEVEL_DETAILED)
		return err_set(why_not,
		               "BTPROF_LEVEL was basic; build again with `BTPROF_LEVEL=detailed`");
	if (step->launcher)
		return err_set(
		        why_not,
		        "%s runs the compiler out of btprof's reach, so there is no local detail",
		        step->launcher_name);
	if (!step->compiler.family)
		return err_set(why_not,
		               "%s is not GCC or Clang, or failed when it was probed; `btprof "
		               "doctor %s` probes it again",
		               step->tool, step->words[step->tool_at]);
	if (line->is_incomplete)
		return err_set(why_not,
		               "a response file was a pipe, which only the compiler may read");
	if (line->output && text_among(line->output, "- /dev/stdout"))
		return err_set(why_not, "the output goes to stdout, where a second try after a "
		                        "crash would repeat it");
	VEC_EACH(source, &line->sources) {
		if (source->language >= LANGUAGE_OTHER)
			continue;
		const struct support *support = &step->compiler.support[source->language];
		if (support->problem)
			return err_set(why_not,
			               "%s; pass -ftime-report and use `btprof top --by timevar`",
			               support->problem);
		*route = support->route > *route ? support->route : *route;
		has_timeable_source = true;
	}
	return has_timeable_source || err_set(why_not, "only C and C++ sources are timed inside");
}

/* One attempt at running the command. */
struct run {
	struct timing timing;
	struct launch launch;
	struct channel diagnostics; /* open only to copy the user's own -ftime-report */
	struct profile link_profile;
	int64_t instructions;
	bool is_timed;
	const char *gap;
};

static void init_launch(struct step *step, struct run *run, const text_list *variables)
{
	launch_release(&run->launch);
	launch_init(&run->launch, step->program, step->words, step->word_count);
	VEC_EACH(variable, variables)
		VEC_ADD(&run->launch.variables, *variable);
	if (step->record.kind != STEP_OTHER)
		VEC_ADD(&run->launch.variables, NESTED_VARIABLE "=1");
	if (run->diagnostics.path)
		run->launch.errors = &run->diagnostics;
}

static void prepare_run(struct step *step, struct run *run, const text_list *variables)
{
	struct err why_not;
	bool compiles = step->record.kind == STEP_COMPILE;
	/* A launcher may replay an old table, or leave a server holding the pipe. */
	if ((compiles || step->record.kind == STEP_LINK) && !step->launcher &&
	    command_line_find(&step->line, "-ftime-report -ftime-report=*"))
		channel_open_echo(&run->diagnostics, &why_not);
	init_launch(step, run, variables);
	if (!compiles || run->gap)
		return;
	run->is_timed = can_time(step, &run->timing.route, &why_not) &&
	                step->compiler.family->prepare(&run->timing, &run->launch, &why_not);
	if (run->is_timed)
		return;
	run->gap = arena_text(step->arena, why_not.text);
	timing_stop(&run->timing);
	init_launch(step, run, variables);
}

/* Puts back what a first attempt consumed, if that can be done. */
static bool rewind_inputs(const struct step *step, off_t stdin_offset)
{
	struct stat status;
	VEC_EACH(source, &step->line.sources) {
		if (!strcmp(source->spelling, "-")
		            ? stdin_offset < 0 || lseek(STDIN_FILENO, stdin_offset, SEEK_SET) < 0
		            : !stat(source->spelling, &status) && !S_ISREG(status.st_mode))
			return false;
	}
	return true;
}

static void forget_profiles(struct step *step, struct run *run)
{
	for (size_t i = 0; i < step->line.sources.count; i++)
		profile_release(&run->timing.units[i].profile);
}

static bool execute(struct step *step, struct run *run, const text_list *variables)
{
	struct err err;
	off_t stdin_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
	int counter = step->record.kind == STEP_COMPILE ? counter_open(COUNT_INSTRUCTIONS) : -1;
	bool started = launch_run(&run->launch, &step->outcome, &err);
	run->instructions = counter_finish(counter);
	if (!started)
		return false;
	bool tries_again = run->is_timed && timing_crashed(&run->timing, step->outcome.status) &&
	                   !step->outcome.received_signal && rewind_inputs(step, stdin_offset);
	if (!tries_again)
		guard_note_status(step->outcome.status);
	if (run->is_timed && !step->compiler.family->collect(&run->timing, &step->outcome, &err))
		run->gap = arena_text(step->arena, err.text);
	/* What the compiler wrote for us is no part of its own work. */
	for (size_t i = 0; i < COUNT_OF(run->timing.channels) && step->outcome.written_bytes > 0;
	     i++)
		step->outcome.written_bytes = max_i64(
		        step->outcome.written_bytes - run->timing.channels[i].received_bytes, 0);
	timing_stop(&run->timing);
	if (!tries_again)
		return true;
	forget_profiles(step, run);
	run->is_timed = false;
	run->gap = "the compiler crashed while it was timed, so it was run again without timing";
	init_launch(step, run, variables);
	return execute(step, run, variables);
}

static void read_own_report(struct step *step, struct run *run)
{
	struct buf text = {0};
	VEC(struct profile *) profiles = {0};
	bool links_with_lto = step->line.goal == GOAL_LINK &&
	                      (!step->line.sources.count ||
	                       (step->compiler.family && step->compiler.family->reports_at_link &&
	                        command_line_find(&step->line, "-flto*")));
	for (size_t i = 0; i < step->line.sources.count; i++)
		if (run->timing.units[i].source->language != LANGUAGE_ASSEMBLY)
			VEC_ADD(&profiles, &run->timing.units[i].profile);
	if (channel_read(&run->diagnostics, &text))
		time_report_read(buf_text(&text), profiles.items, profiles.count,
		                 links_with_lto ? &run->link_profile : NULL);
	free(profiles.items);
	buf_release(&text);
}

static void add_link_unit(struct step *step, struct run *run)
{
	struct unit_record unit = {.source = step->record.output,
	                           .cpu_us = UNKNOWN,
	                           .is_link = true,
	                           .detail = run->link_profile.detail};
	if (!unit.source || !unit.detail)
		return;
	digest_profile(&unit.digest, &run->link_profile, 0);
	VEC_ADD(&step->record.units, unit);
}

static const char *gap_of(const struct step *step, const struct run *run,
                          const struct unit_timing *unit)
{
	if (unit->profile.shortest_us)
		return PROFILE_THINNED;
	if (unit->profile.detail > DETAIL_REPORT || unit->gap)
		return unit->gap;
	if (run->gap)
		return run->gap;
	if (unit->source->language >= LANGUAGE_OTHER)
		return "only C and C++ sources are timed inside";
	return outcome_succeeded(&step->outcome)
	               ? "the compiler reported no timings"
	               : "the compiler stopped before it reported any timings";
}

/* Each unit gets the time that the compiler was seen to spend on it, and an equal part of the rest.
 */
static int64_t share_of_wall(const struct step *step, const struct run *run, size_t index)
{
	int64_t count = max_i64((int64_t)step->line.sources.count, 1);
	int64_t rest_us = step->outcome.wall_us;
	for (int64_t i = 0; i < count; i++)
		rest_us -= run->timing.units[i].active_us;
	return max_i64(run->timing.units[index].active_us + rest_us / count +
	                       (index ? 0 : rest_us % count),
	               0);
}

static void add_units(struct step *step, struct run *run)
{
	const struct outcome *outcome = &step->outcome;
	for (size_t i = 0; i < step->line.sources.count; i++) {
		struct unit_timing *timed = &run->timing.units[i];
		struct git_tree tree = git_tree_of(step->arena, timed->path);
		struct unit_record unit = {.source = timed->path,
		                           .language = language_names[timed->source->language],
		                           .git_root = tree.root,
		                           .git_commit = tree.commit,
		                           .gap = gap_of(step, run, timed),
		                           .wall_us = share_of_wall(step, run, i),
		                           .cpu_us = outcome->user_us + outcome->system_us,
		                           .is_share = step->line.sources.count > 1,
		                           .detail = timed->profile.detail};
		if (unit.is_share)
			unit.cpu_us = (int64_t)((double)unit.cpu_us * (double)unit.wall_us /
			                        (double)max_i64(outcome->wall_us, 1));
		digest_profile(&unit.digest, &timed->profile, unit.wall_us);
		VEC_ADD(&step->record.units, unit);
	}
}

const char *step_argv_json(struct arena *arena, const char *const *words, size_t count)
{
	struct buf argv = {0};
	for (size_t i = 0; i < count; i++) {
		buf_add_char(&argv, i ? ',' : '[');
		text_add_json(&argv, words[i]);
	}
	const char *json = arena_format(arena, "%s]", buf_text(&argv));
	buf_release(&argv);
	return json;
}

struct step_figures step_figures_of(const struct outcome *o)
{
	return (struct step_figures){
	        .start_us = o->start_us,
	        .wall_us = o->wall_us,
	        .user_us = o->user_us,
	        .system_us = o->system_us,
	        .max_rss_kb = o->max_rss_kb,
	        .read_bytes = o->read_bytes,
	        .written_bytes = o->written_bytes,
	        .disk_read_bytes = o->disk_read_bytes,
	        .disk_written_bytes = o->disk_written_bytes,
	        .exit_code = WIFEXITED(o->status) ? WEXITSTATUS(o->status) : UNKNOWN,
	        .signal = WIFSIGNALED(o->status) ? WTERMSIG(o->status) : UNKNOWN,
	        .cached = UNKNOWN,
	        .instructions = UNKNOWN,
	        .lead_us = UNKNOWN,
	};
}

static void describe(struct step *step, struct run *run)
{
	struct record *record = &step->record;
	read_own_report(step, run);
	if (record->kind == STEP_COMPILE)
		add_units(step, run);
	step_note_results(step);
	add_link_unit(step, run);
	record->argv_json = step_argv_json(step->arena, step->words, step->word_count);
	record->recorded_us = step->outcome.start_us + step->outcome.wall_us;
	record->tool = step->tool;
	record->cwd = step->directory;
	record->level = level_names[step->level];
	record->compiler = compiler_title(&step->compiler, step->arena);
	record->figures = step_figures_of(&step->outcome);
	record->figures.instructions = run->instructions;
}

void step_identify(struct step *step, const struct location *location)
{
	identify(step, location);
	step->record.kind = classify(step);
}

bool step_run(struct step *step, const struct location *location, const text_list *variables)
{
	struct run run = {.timing = {.compiler = &step->compiler,
	                             .line = &step->line,
	                             .level = step->level,
	                             .flags_at = step->tool_at + 1,
	                             .scratch_parent = location->spool,
	                             .arena = step->arena,
	                             .paths = &step->paths},
	                  .gap = step->probe_problem};
	step_note_inputs(step);
	timing_init_units(&run.timing);
	prepare_run(step, &run, variables);
	bool started = execute(step, &run, variables);
	if (started)
		describe(step, &run);
	/* If the command fails too, the probe may have failed for the same passing reason. */
	if (started && !step->compiler.family && !outcome_succeeded(&step->outcome))
		compiler_forget(&step->compiler);
	channel_close(&run.diagnostics);
	launch_release(&run.launch);
	timing_release(&run.timing);
	profile_release(&run.link_profile);
	return started;
}
