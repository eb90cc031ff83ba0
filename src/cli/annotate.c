#include "cli/command.h"

#include "prove/line_replay.h"
#include "view/annotation.h"

enum {
	DEFAULT_LEAST_PERCENT = 1
};

static bool run(struct context *context, struct err *err)
{
	const struct options *options = &context->options;
	struct annotation annotation = {0};
	struct rank_query query = {.in = options->values[OPTION_IN]};
	double least_percent = DEFAULT_LEAST_PERCENT;
	struct line_replay replay = {0};
	bool is_exact = options->values[OPTION_EXACT];
	bool ok = options_percentage(options, OPTION_MIN_LINE_SHARE, &least_percent, err) &&
	          annotation_find_file(&context->chosen, options->operands.items[0], &query.file_id,
	                               err) &&
	          (!is_exact || line_replay_run(&replay, &context->chosen, query.file_id, query.in,
	                                        &context->bar.progress, err));
	context->chosen.replayed = replay.requests.count ? &replay.requests : NULL;
	ok = ok && annotation_make(&annotation, &context->chosen, query, err);
	if (ok && is_exact)
		VEC_ADD(&annotation.notes, line_replay_note(&replay, &context->arena));
	if (ok)
		annotation_view_add(&context->page, &context->chosen, &annotation,
		                    least_percent / 100);
	annotation_release(&annotation);
	context->chosen.replayed = NULL;
	line_replay_release(&replay);
	return ok;
}

const struct command annotate_command = {
        .name = "annotate",
        .usage = "FILE [OPTIONS]",
        .summary = "print a source with the cost of each line",
        .help = "Prints FILE with the compile time that each line causes in the margin, and folds\n"
                "cheap stretches. If the file has changed since the build, it lists the costs\n"
                "without the text.\n\n"
                "Examples:\n"
                "  btprof annotate src/parser.cpp\n"
                "  btprof annotate util.h --in parser.cpp\n"
                "  vim -q <(btprof annotate util.h --format diagnostics)\n",
        .options = FINDINGS_OPTIONS | TAKES(IN) | TAKES(EXCLUDE) | TAKES(MIN_LINE_SHARE) |
                   TAKES(EXACT),
        .fewest_operands = 1,
        .most_operands = 1,
        .needs = NEEDS_BUILD,
        .prefers_current = true,
        .shows_costs = true,
        .run = run,
};
