#include "cli/diff_inputs.h"

#include "report/report.h"
#include "view/progress.h"

#define USUAL_FILE "btprof-report.html"

static void show_progress(void *progress, double fraction)
{
	progress_show(progress, fraction, "");
}

static bool compare(struct context *context, struct diff *diff, struct other_database *others,
                    struct err *err)
{
	const char *const *values = context->options.values;
	return diff_input_choose(context, values[OPTION_DIFF], &diff->sides[OLD], &others[OLD],
	                         err) &&
	       diff_input_choose(context,
	                         values[OPTION_BUILD] ? values[OPTION_BUILD] : context->build->uuid,
	                         &diff->sides[NEW], &others[NEW], err) &&
	       diff_make(diff, err);
}

static bool write_page(struct context *context, const struct buf *html, struct err *err)
{
	FILE *out = context_open_output(context, USUAL_FILE, err);
	if (!out)
		return false;
	if (out != stdout)
		page_line(&context->page, STYLE_PLAIN,
		          "Wrote %s (%s). It holds this build's paths, names and commands.",
		          context->options.values[OPTION_OUTPUT],
		          format_memory(&context->arena, (int64_t)html->length / 1024));
	fwrite(html->data, 1, html->length, out);
	return context_close_output(context, out, err);
}

static bool run(struct context *context, struct err *err)
{
	struct progress progress = progress_start("Reporting");
	struct other_database others[2] = {{0}};
	struct diff diff = {.arena = &context->arena};
	struct buf html = {0};
	struct report report = {.store = context->store,
	                        .arena = &context->arena,
	                        .builds = &context->builds,
	                        .build = context->build,
	                        .sums = &context->sums,
	                        .diff = context->options.values[OPTION_DIFF] ? &diff : NULL,
	                        .on_progress = show_progress,
	                        .watcher = &progress};
	bool ok = (!report.diff || compare(context, &diff, others, err)) &&
	          report_make(&report, &html, err);
	progress_clear(&progress);
	ok = ok && write_page(context, &html, err);
	report_release(&report);
	buf_release(&html);
	diff_release(&diff);
	other_database_close(&others[OLD]);
	other_database_close(&others[NEW]);
	return ok;
}

const struct command report_command = {
        .name = "report",
        .usage = "[-o FILE] [--diff OLD] [OPTIONS]",
        .summary = "the whole build as one HTML file",
        .help = "Writes a page with the summary, the advice, the timeline, the rankings and flame\n"
                "charts. It needs no network or server. FILE is " USUAL_FILE " by default.\n\n"
                "Examples:\n"
                "  btprof report -o build.html\n"
                "  btprof report --diff last~1\n",
        .options = TAKES(DB) | TAKES(BUILD) | TAKES(OUTPUT) | TAKES(DIFF),
        .needs = NEEDS_BUILD,
        .run = run,
};
