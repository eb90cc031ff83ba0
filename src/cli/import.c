#include "capture/import.h"
#include "base/text.h"
#include "cli/command.h"
#include "view/progress.h"
#include "view/rows.h"

#include <inttypes.h>

enum {
	WRITER_TIMEOUT_MS = 30000
};

struct watcher {
	struct progress progress;
	size_t problems;
};

static void show_progress(void *context, double fraction)
{
	progress_show(&((struct watcher *)context)->progress, fraction, "");
}

static void show_problem(void *context, const char *path, const char *problem)
{
	struct watcher *watcher = context;
	progress_clear(&watcher->progress);
	cli_warn("%s: %s", path, problem);
	watcher->problems++;
}

static const char *command_text(struct context *context)
{
	struct buf command = {0};
	buf_add_text(&command, "btprof import ");
	text_add_shell(&command, context->options.operands.items, context->options.operands.count);
	const char *text = arena_text(&context->arena, command.data);
	buf_release(&command);
	return text;
}

/* One transaction, so that an interrupted import leaves no half of a build. */
static bool store_files(struct context *context, struct import *import, struct err *err)
{
	struct store_failure failure;
	if (!location_create(&context->location, err))
		return false;
	if (!(import->store = store_open(context->location.database, STORE_BULK, WRITER_TIMEOUT_MS,
	                                 &failure)))
		return err_set(err, "%s", failure.err.text);
	store_begin(import->store);
	import_read_files(import);
	bool ok = store_commit(import->store, err);
	store_close(import->store);
	return ok;
}

static bool describe_result(struct context *context, const struct import *import, size_t problems,
                            struct err *err)
{
	struct arena *arena = &context->arena;
	struct page *page = &context->page;
	context->options.values[OPTION_BUILD] = arena_format(arena, "%" PRId64, import->build_id);
	if (!context_locate(context, err) || !context_open_store(context, err) ||
	    !context_choose_build(context, err))
		return false;
	context->options.values[OPTION_BUILD] = NULL;
	rows_introduce_build(page, context->build, &context->sums);
	page_field(page, "traces", value_integer(import->traces));
	page_field(page, "reports", value_integer(import->reports));
	page_field(page, "problems", value_integer((int64_t)problems));
	page_line(page, STYLE_PLAIN, "Imported %s, with %s of compiling%s.",
	          format_count(arena, context->sums.units, "TU"),
	          format_time(arena, context->sums.work_us),
	          problems ? arena_format(arena, "; %s could not be read",
	                                  format_count(arena, (int64_t)problems, "input"))
	                   : "");
	if (!import->timed)
		page_note(page, "There is no timeline: these files carry no start times.");
	else if (import->timed < context->sums.units)
		page_note(page,
		          arena_format(
		                  arena, "The timeline lacks %s with no start time.",
		                  format_count(arena, context->sums.units - import->timed, "TU")));
	page_line(page, STYLE_BOLD, "Next: %s",
	          context_suggest(context, import->traces ? "summary" : "top --by timevar"));
	context->exit_status = problems ? EXIT_ERROR : EXIT_DONE;
	return true;
}

static bool run(struct context *context, struct err *err)
{
	struct watcher watcher = {.progress = progress_start("Importing")};
	struct import import = {.arena = &context->arena,
	                        .label = context->options.values[OPTION_LABEL],
	                        .command = command_text(context),
	                        .directory = context->directory,
	                        .watcher = &watcher,
	                        .on_progress = show_progress,
	                        .on_problem = show_problem};
	bool ok = true;
	VEC_EACH(path, &context->options.operands)
		ok = ok && import_add_path(&import, *path, err);
	ok = ok && store_files(context, &import, err);
	progress_clear(&watcher.progress);
	if (ok && !import.build_id)
		ok = watcher.problems
		             ? err_set(err, "nothing was imported")
		             : err_set(err, "nothing was imported: found no trace from Clang's "
		                            "-ftime-trace, and no log with an -ftime-report table");
	ok = ok && describe_result(context, &import, watcher.problems, err);
	import_release(&import);
	return ok;
}

const struct command import_command = {
        .name = "import",
        .usage = "[--label LABEL] PATH... [OPTIONS]",
        .summary = "read existing traces and -ftime-report logs as a build",
        .help = "Makes one build from Clang's -ftime-trace files, and from build logs that hold\n"
                "GCC's or Clang's -ftime-report tables. Any of them may be gzipped. A folder is\n"
                "searched for .json, .log and .txt files; a PATH of - is stdin.\n\n"
                "A file that cannot be read is named, the rest still load, and the exit status\n"
                "is 2.\n",
        .options = TAKES(LABEL) | TAKES(DB) | TAKES(FORMAT),
        .fewest_operands = 1,
        .most_operands = SIZE_MAX,
        .needs = NEEDS_LOCATION,
        .run = run,
};
