#include "cli/command.h"

#include "base/text.h"
#include "view/builds.h"

static bool run(struct context *context, struct err *err)
{
	const text_list *paths = &context->options.operands;
	struct arena *arena = &context->arena;
	struct import import;
	import_init(&import, arena, &context->bar.progress, context->options.values[OPTION_LABEL],
	            arena_format(arena, "btprof import %s",
	                         text_shell_line(arena, paths->items, paths->count)),
	            context->directory);
	bool ok = true;
	VEC_EACH(path, paths)
		ok = ok && import_add_path(&import, *path, err);
	ok = ok && import_store_files(&import, &context->location, err) &&
	     (import.build_id ||
	      err_set(err, "nothing was imported%s",
	              import.problems ? ""
	                              : ": found no file from -ftime-trace, and no log "
	                                "with an -ftime-report table")) &&
	     context_open_new_build(context, import.build.key, err);
	if (ok)
		builds_view_import(&context->page, &context->chosen, &import);
	context->exit_status = import.problems ? EXIT_ERROR : EXIT_DONE;
	import_release(&import);
	return ok;
}

const struct command import_command = {
        .name = "import",
        .usage = "[--label LABEL] PATH... [OPTIONS]",
        .summary = "read existing traces and -ftime-report logs as a build",
        .help = "Makes one build from the -ftime-trace files of Clang, LDC and DMD, and from logs\n"
                "with GCC's or Clang's -ftime-report tables. Any of them may be gzipped. A folder\n"
                "is searched for .json, .time-trace, .log and .txt files; a PATH of - is stdin.\n\n"
                "A file that cannot be read is named, the rest still load, and the exit status\n"
                "is 2.\n",
        .options = TAKES(LABEL) | TAKES(DB) | TAKES(FORMAT),
        .fewest_operands = 1,
        .most_operands = SIZE_MAX,
        .needs = NEEDS_LOCATION,
        .run = run,
};
