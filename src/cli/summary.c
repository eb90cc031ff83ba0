#include "cli/command.h"

#include "view/summary.h"

static bool run(struct context *context, struct err *err)
{
	struct summary summary;
	bool ok = summary_make(&summary, &context->chosen, SUMMARY_MOST_ROWS, err);
	summary_note_database(&summary, &context->chosen, context->spool.running);
	if (ok)
		summary_view_add(&context->page, &context->chosen, &summary);
	summary_release(&summary);
	return ok;
}

const struct command summary_command = {
        .name = "summary",
        .usage = "[OPTIONS]",
        .summary = "where the time went, on one screen",
        .help = "Shows a build's time by phase, the costliest few entries of each kind, the steps\n"
                "that failed, and the command to run next. Times are totals; shares are of the\n"
                "build's compile and link time.\n",
        .options = QUERY_OPTIONS | TAKES(EXCLUDE),
        .needs = NEEDS_BUILD,
        .shows_costs = true,
        .run = run,
};
