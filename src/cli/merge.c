#include "cli/command.h"

#include "view/builds.h"

static bool run(struct context *context, struct err *err)
{
	merged_build_list merged = {0};
	int64_t refused = 0;
	VEC_EACH(name, &context->options.operands) {
		struct store *from = context_open_database(context, *name, err);
		if (!from ||
		    !store_merge(&context->location, from, &context->arena, &merged, err)) {
			progress_say(&context->bar.progress, "did not merge %s: %s",
			             http_is_url(*name) ? http_shown_url(&context->arena, *name)
			                                : *name,
			             err->text);
			refused++;
		}
		store_close(from);
	}
	builds_view_merge(&context->page, &merged, refused);
	context->exit_status = refused ? EXIT_ERROR : EXIT_DONE;
	VEC_RELEASE(&merged);
	return true;
}

const struct command merge_command = {
        .name = "merge",
        .usage = "DB... [OPTIONS]",
        .summary = "copy in the builds of other databases",
        .help = "Copies every build of each DB, which is a file or an http(s) URL. A build that\n"
                "is here already is left alone. A DB that is damaged, newer or not btprof's is\n"
                "named and adds nothing; the rest still load, and the exit status is 2.\n",
        .options = TAKES(DB) | TAKES(FORMAT) | TAKES(TIMEOUT) | TAKES(RETRIES),
        .fewest_operands = 1,
        .most_operands = SIZE_MAX,
        .needs = NEEDS_LOCATION,
        .run = run,
};
