#include "cli/diff_inputs.h"

#include "base/format.h"
#include "report/report.h"

#define USUAL_FILE "btprof-report.html"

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
	const char *old = context->options.values[OPTION_DIFF];
	const char *ref = context->options.values[OPTION_BUILD];
	struct diff diff = {0};
	struct buf html = {0};
	bool ok =
	        (!old || diff_inputs_compare(context, old, ref ? ref : context->chosen.build->uuid,
	                                     &diff, err)) &&
	        report_make(&context->chosen, old ? &diff : NULL, &context->bar.progress, &html,
	                    err) &&
	        write_page(context, &html, err);
	buf_release(&html);
	diff_inputs_release(context, &diff);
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
        .shows_costs = true,
        .run = run,
};
