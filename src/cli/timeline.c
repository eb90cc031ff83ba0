#include "cli/command.h"

#include "view/timeline.h"

enum {
	DEFAULT_ROWS = 15
};

static bool run(struct context *context, struct err *err)
{
	const struct chosen_build *chosen = &context->chosen;
	struct timeline timeline = {0};
	text_list notes = {0};
	int64_t limit = DEFAULT_ROWS;
	int64_t jobs = UNKNOWN;
	bool ok = options_count(&context->options, OPTION_LIMIT, &limit, err) &&
	          options_count(&context->options, OPTION_JOBS, &jobs, err) &&
	          timeline_make(&timeline, chosen->store, chosen->arena, chosen->build, err);
	if (ok) {
		struct prediction asked = jobs == UNKNOWN ? (struct prediction){0}
		                                          : timeline_predict(&timeline, jobs);
		timeline_add_predictions(&timeline);
		timeline_add_caveats(&timeline, chosen, &notes);
		timeline_view_add(&context->page, chosen, &timeline, (size_t)limit,
		                  jobs == UNKNOWN ? NULL : &asked);
		page_notes(&context->page, &notes);
	}
	VEC_RELEASE(&notes);
	timeline_release(&timeline);
	return ok;
}

const struct command timeline_command = {
        .name = "timeline",
        .usage = "[-j N] [OPTIONS]",
        .summary = "did -j work, what held the build up, what would more cores buy",
        .help = "Draws the build's steps and load over time, and gives its critical path, the\n"
                "steps that ran alone or waited, its memory, and its predicted wall time at other\n"
                "values of -j. With -n 0 it also lists every step and its slack.\n\n"
                "It sees most in a build that was recorded with `btprof run`.\n",
        .options = QUERY_OPTIONS | TAKES(JOBS) | TAKES(LIMIT),
        .needs = NEEDS_BUILD,
        .run = run,
};
