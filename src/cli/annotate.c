#include "cli/command.h"

#include "prove/line_replay.h"
#include "view/annotation.h"
#include "view/rows.h"

static bool run(struct context *context, struct err *err)
{
	const struct options *options = &context->options;
	struct annotation annotation = {0};
	const char *in = options->values[OPTION_IN];
	int64_t file_id = 0;
	double least_percent = ANNOTATION_LEAST_PERCENT;
	struct line_replay replay = {0};
	bool is_exact = options->values[OPTION_EXACT];
	bool ok =
	        options_percentage(options, OPTION_MIN_LINE_SHARE, &least_percent, err) &&
	        annotation_find_file(&context->chosen, options->operands.items[0], &file_id, err) &&
	        (!is_exact || line_replay_run(&replay, &context->chosen, file_id, in,
	                                      &context->bar.progress, err));
	context->chosen.replayed = replay.requests.count ? &replay.requests : NULL;
	ok = ok &&
	     annotations_make(&annotation, &(id_list){&file_id, 1, 0}, &context->chosen, in, err);
	if (ok && is_exact)
		VEC_ADD(&annotation.notes, line_replay_note(&replay, &context->arena));
	if (ok) {
		rows_introduce_build(&context->page, &context->chosen);
		annotation_view_add(&context->page, &context->chosen, &annotation,
		                    least_percent / 100);
	}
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
