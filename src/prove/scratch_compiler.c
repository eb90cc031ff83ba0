#include "prove/scratch_compiler.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "os/confine.h"
#include "os/helper.h"
#include "os/launch_capture.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POLL_US (5 * MILLISECOND_US)

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t stop_signal;

static void note_signal(int number)
{
	stop_signal = number;
}

static void swap_handlers(void (*from)(int), void (*to)(int))
{
	for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
		struct sigaction current;
		if (!sigaction(stop_signals[i], NULL, &current) && current.sa_handler == from)
			sigaction(stop_signals[i], &(struct sigaction){.sa_handler = to}, NULL);
	}
}

bool scratch_is_interrupted(void)
{
	return stop_signal;
}

void scratch_forget_interrupt(void)
{
	if (stop_signal == SIGINT)
		stop_signal = 0;
}

bool scratch_open(struct scratch_compiler *compiler, struct arena *arena, struct err *err)
{
	*compiler = (struct scratch_compiler){.arena = arena};
	const char *given = text_from_env("TMPDIR") ? text_from_env("TMPDIR") : "/tmp";
	const char *parent = path_real(arena, given);
	swap_handlers(SIG_DFL, note_signal);
	compiler->folder =
	        parent ? mkdtemp(path_join(arena, parent, "btprof-verify.XXXXXX")) : NULL;
	return compiler->folder || err_errno(err, "cannot make a scratch folder in '%s'", given);
}

void scratch_close(struct scratch_compiler *compiler)
{
	if (compiler->folder)
		file_remove_tree(compiler->folder);
	swap_handlers(note_signal, SIG_DFL);
	if (stop_signal)
		raise(stop_signal);
}

const char *scratch_path(struct scratch_compiler *compiler, const char *name)
{
	return arena_format(compiler->arena, "%s/%d-%zu-%s", compiler->folder, getpid(),
	                    ++compiler->names, name);
}

const char *scratch_write(struct scratch_compiler *compiler, const char *name, const char *content,
                          struct err *err)
{
	const char *path = scratch_path(compiler, name);
	return file_write(path, content, strlen(content)) ||
	                       err_errno(err, "cannot write '%s'", path)
	               ? path
	               : NULL;
}

static const char *move_into_tree(void *tree, const char *path)
{
	return tree ? symlink_tree_path(tree, path) : path;
}

static void prepare(struct scratch_compiler *compiler, const struct compile *compile,
                    struct launch *launch)
{
	static const char *const variables[] = {
	        "BTPROF_LEVEL=off",    "CCACHE_DISABLE=1",    "LC_ALL=C",
	        "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CC_PRINT_PROC_STAT"};
	struct arena *arena = compiler->arena;
	text_list first = {0};
	const char *const last[] = {
	        "-fdiagnostics-color=never",
	        "-c",
	        "-x",
	        compile->language,
	        move_into_tree(compile->tree, compile->source),
	        "-o",
	        compile->output ? compile->output
	                        : arena_format(arena, "%s/%d.o", compiler->folder, getpid())};
	*launch = (struct launch){.program = compile->flags->words.items[0],
	                          .directory = move_into_tree(compile->tree, compile->folder),
	                          .is_side_job = true,
	                          .may_take_long = true,
	                          .out = compile->out,
	                          .writable_folder =
	                                  confine_is_available() ? compiler->folder : NULL};
	compile_flags_add_words(compile->flags, &launch->arguments, move_into_tree, compile->tree);
	for (size_t i = 0; i < COUNT_OF(compile->first_flags); i++)
		if (compile->first_flags[i] && *compile->first_flags[i])
			VEC_ADD(&first, compile->first_flags[i]);
	launch_insert_arguments(launch, compile->flags->flags_at, &first);
	for (const char *const *flag = compile->last_flags; flag && *flag; flag++)
		VEC_ADD(&launch->arguments, *flag);
	/* __FILE__ is then the same in every tree. */
	if (compile->tree)
		VEC_ADD(&launch->arguments,
		        arena_format(arena, "-ffile-prefix-map=%s=", compile->tree->top));
	for (size_t i = 0; i < COUNT_OF(last); i++)
		VEC_ADD(&launch->arguments, last[i]);
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		VEC_ADD(&launch->variables, variables[i]);
	VEC_ADD(&launch->variables, arena_format(arena, "TMPDIR=%s", compiler->folder));
	VEC_RELEASE(&first);
}

/* The first line with an error, in terms of the user's own paths. */
static const char *first_error(struct scratch_compiler *compiler, const struct compile *compile,
                               const char *text)
{
	const char *line = strstr(text, "error");
	while (line && line > text && line[-1] != '\n')
		line--;
	line = line ? line : text;
	if (compile->tree && text_starts(line, compile->tree->top))
		line += strlen(compile->tree->top);
	size_t length = (size_t)min_i64((int64_t)strcspn(line, "\n"), LONGEST_COMPLAINT);
	return length ? arena_copy(compiler->arena, line, length)
	              : "the compiler failed, and said nothing";
}

int64_t scratch_run(struct scratch_compiler *compiler, const struct compile *compile,
                    const char **complaint)
{
	struct launch launch;
	struct captured run = {0};
	struct err err = {.text = "it was interrupted"};
	prepare(compiler, compile, &launch);
	bool ran = !stop_signal && launch_capture(&launch, &run, &err);
	bool ok = ran && outcome_succeeded(&run.outcome);
	if (!ok)
		*complaint = ran ? first_error(compiler, compile, buf_text(&run.errors))
		                 : arena_text(compiler->arena, err.text);
	if (compile->messages)
		file_write(compile->messages, run.errors.data, run.errors.length);
	launch_release(&launch);
	captured_release(&run);
	return ok ? run.outcome.user_us + run.outcome.system_us : UNKNOWN;
}

struct side {
	struct scratch_compiler *compiler;
	const struct compile *compiles;
	size_t count;
};

struct side_result {
	bool has_succeeded;
	int64_t cpu_us;
	char complaint[LONGEST_COMPLAINT + 1];
};

static void run_in_turn(void *context, void *result)
{
	const struct side *side = context;
	struct side_result *shared = result;
	const char *complaint = NULL;
	for (size_t i = 0; i < side->count && !complaint; i++)
		shared->cpu_us += scratch_run(side->compiler, &side->compiles[i], &complaint);
	shared->has_succeeded = !complaint;
	snprintf(shared->complaint, sizeof(shared->complaint), "%s", complaint ? complaint : "");
}

static bool pin_to(int core)
{
	cpu_set_t single;
	CPU_ZERO(&single);
	CPU_SET((size_t)max_i64(core, 0), &single);
	return !sched_setaffinity(0, sizeof(single), &single);
}

void scratch_take_core(size_t index)
{
	cpu_set_t given;
	if (sched_getaffinity(0, sizeof(given), &given))
		return;
	index %= (size_t)CPU_COUNT(&given);
	for (size_t core = 0; core < CPU_SETSIZE; core++)
		if (CPU_ISSET(core, &given) && !index--)
			pin_to((int)core);
}

void scratch_run_pair(struct scratch_compiler *compiler, const struct compile *one,
                      const struct compile *others, size_t count, struct cpu_result results[2])
{
	cpu_set_t given;
	struct helper helper;
	bool is_pinned = !sched_getaffinity(0, sizeof(given), &given) && pin_to(sched_getcpu());
	helper_start(&helper, sizeof(struct side_result), true, run_in_turn,
	             &(struct side){compiler, others, count});
	results[0] = (struct cpu_result){0};
	results[0].cpu_us = scratch_run(compiler, one, &results[0].complaint);
	while (results[0].cpu_us >= 0 && !stop_signal && !helper_has_ended(&helper))
		clock_sleep_us(POLL_US);
	const struct side_result *shared = helper.result;
	results[1] = (struct cpu_result){shared->has_succeeded ? shared->cpu_us : UNKNOWN,
	                                 *shared->complaint
	                                         ? arena_text(compiler->arena, shared->complaint)
	                                         : "it was interrupted"};
	helper_release(&helper);
	if (is_pinned)
		sched_setaffinity(0, sizeof(given), &given);
}
