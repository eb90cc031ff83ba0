#include "capture/run.h"
#include "base/path.h"
#include "base/text.h"
#include "capture/guard.h"
#include "cli/command.h"
#include "toolchain/family.h"

#include <inttypes.h>
#include <string.h>

static void describe_build(struct context *context, const struct run_result *result)
{
	struct arena *arena = &context->arena;
	const struct build_sums *sums = &context->sums;
	struct err err;
	if (!context_locate(context, &err) || !context_open_store(context, &err)) {
		cli_warn("%s", err.text);
		return;
	}
	VEC_EACH(build, &context->builds)
		if (!context->build && text_equal(build->key, result->key))
			context->build = build;
	if (!context->build)
		return;
	store_sum_build(context->store, arena, context->build->id, &context->sums);
	/* `last` passes over a build that compiled nothing. */
	context->options.values[OPTION_BUILD] = sums->units ? NULL : "";
	cli_warn("build %" PRId64 ": %s wall, %s CPU, %.1f jobs at once; %s, %s%s",
	         context->build->id, format_time(arena, result->outcome.wall_us),
	         format_time(arena, result->outcome.user_us + result->outcome.system_us),
	         (double)sums->busy_us / (double)max_i64(context->build->wall_us, 1),
	         format_count(arena, sums->steps, "step"), format_count(arena, sums->units, "TU"),
	         sums->failures ? arena_format(arena, ", %" PRId64 " failed", sums->failures) : "");
	struct caveat_subject subject = context_subject(context);
	text_list notes = {0};
	caveats_about_opacity(&subject, &notes);
	VEC_EACH(note, &notes)
		cli_warn("warning: %s", *note);
	VEC_RELEASE(&notes);
	if (sums->steps)
		cli_warn("next: %s%s",
		         sums->units ? arena_format(arena, "%s or ",
		                                    context_suggest(context, "summary"))
		                     : "",
		         context_suggest(context, "timeline"));
}

/* Like the wrapper, it ends as the command did, whatever becomes of the recording. */
static bool run(struct context *context, struct err *err)
{
	const text_list *words = &context->options.operands;
	struct run_request request = {&context->arena, &context->location, words,
	                              context->directory, context->options.values[OPTION_LABEL]};
	struct run_result result = {0};
	enum level level = LEVEL_DETAILED;
	if (text_from_env("BTPROF_LEVEL"))
		level_named(text_from_env("BTPROF_LEVEL"), &level);
	if (!path_search(&context->arena, words->items[0]) || level == LEVEL_OFF ||
	    text_from_env(NESTED_VARIABLE))
		guard_exec_bare();
	bool is_located =
	        (context->directory || err_set(err, "the current folder is gone")) &&
	        location_find(&context->location, &context->arena,
	                      context->options.values[OPTION_DB], context->directory, err);
	if (is_located && run_sees_this(&context->location))
		guard_exec_bare();
	if (!is_located || !run_record(&request, &result, err))
		cli_warn("warning: this build is not %srecorded: %s",
		         result.started ? "fully " : "", err->text);
	if (!result.started)
		guard_exec_bare();
	describe_build(context, &result);
	store_close(context->store);
	launch_exit_as(result.outcome.status);
}

const struct command run_command = {
        .name = "run",
        .usage = "[--label LABEL] [--db FILE] -- CMD...",
        .summary = "record an unmodified build, every step of it",
        .help = "Runs CMD, and records each job that it starts: compiles in full detail, however\n"
                "the compiler is named, and links, archives, generators and scripts. It ends with\n"
                "CMD's status, after a short summary on stderr.\n\n"
                "Examples:\n"
                "  btprof run -- make -j8\n"
                "  btprof run --label clang -- ninja -C build\n",
        .options = TAKES(LABEL) | TAKES(DB),
        .fewest_operands = 1,
        .most_operands = SIZE_MAX,
        .takes_command = true,
        .run = run,
};
