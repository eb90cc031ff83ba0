#include "cli/command.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "view/fix.h"
#include "view/rows.h"

#include <unistd.h>

static bool check(struct context *context, struct err *err)
{
	const char *file = context->options.values[OPTION_OUTPUT];
	int64_t budget_us = 1;
	if (text_equal(file, "-") && context->options.values[OPTION_FORMAT])
		return err_set(err, "the patch and another format cannot both go to stdout");
	/* The search is too long to be lost to a slip in a name. */
	return options_duration(&context->options, OPTION_BUDGET, &budget_us, err) &&
	       (budget_us > 0 || err_set(err, "--budget must be more than 0")) &&
	       (!file ||
	        !access(file_exists(file) ? file : path_parent(&context->arena, file), W_OK) ||
	        err_errno(err, "cannot write '%s'", file));
}

static bool write_patch(struct context *context, const struct buf *patch, struct err *err)
{
	FILE *out = context_open_output(context, NULL, err);
	if (out)
		fputs(buf_text(patch), out);
	return out && context_close_output(context, out, err);
}

static bool run(struct context *context, struct err *err)
{
	const char *file = context->options.values[OPTION_OUTPUT];
	bool applies = context->options.values[OPTION_APPLY];
	int64_t budget_us = 0;
	struct fix fix;
	options_duration(&context->options, OPTION_BUDGET, &budget_us, err);
	context->bar.logs = true;
	bool ok = fix_make(&fix, &context->chosen, budget_us, &context->bar.progress, err) &&
	          (!file || write_patch(context, &fix.patch, err)) &&
	          (!applies || edits_apply(&fix.outcome.patch.edits, err));
	if (ok && text_equal(file, "-")) {
		VEC_EACH(note, &fix.notes)
			cli_warn("%s", *note);
	} else if (ok) {
		rows_introduce_build(&context->page, &context->chosen);
		fix_view_add(&context->page, &fix,
		             file ? path_tidy(path_join(&context->arena, context->directory, file))
		                  : NULL,
		             applies);
	}
	fix_release(&fix);
	return ok;
}

const struct command fix_command = {
        .name = "fix",
        .usage = "[-o FILE] [--apply] [--budget TIME] [OPTIONS]",
        .summary = "write a patch that speeds the build up, and prove it",
        .help = "Searches, with the build's own compiler, for includes to drop or push down and\n"
                "for extern templates. It keeps the lines that pay, proves that every TU still\n"
                "compiles to equivalent code, and prints a patch for `git apply`. That takes a\n"
                "few builds' worth of compiles; Ctrl-C ends it with the best patch so far.\n\n"
                "Examples:\n"
                "  btprof fix -o faster.patch\n"
                "  btprof fix --budget 10m --exclude third_party --apply\n",
        .options = QUERY_OPTIONS | TAKES(OUTPUT) | TAKES(APPLY) | TAKES(BUDGET) | TAKES(EXCLUDE),
        .needs = NEEDS_BUILD,
        .prefers_current = true,
        .check = check,
        .run = run,
};
