#include "cli/command.h"
#include "view/rows.h"

enum {
	ROWS_ON_A_TERMINAL = 20
};

static bool run(struct context *context, struct err *err)
{
	struct page *page = &context->page;
	struct table table = {0};
	int64_t limit =
	        page->terminal.width && page->format == FORMAT_TEXT ? ROWS_ON_A_TERMINAL : 0;
	if (!options_count(&context->options, OPTION_LIMIT, &limit, err) ||
	    (context->options.values[OPTION_BUILD] && !context_choose_build(context, err)))
		return false;
	rows_add_build(&table, &context->arena, &(struct build){0}, &context->sums);
	table_clear(&table);
	VEC_EACH(build, &context->builds) {
		if ((context->build && build != context->build) ||
		    (limit && table_rows(&table) == (size_t)limit))
			continue;
		struct build_sums sums;
		store_sum_build(context->store, &context->arena, build->id, &sums);
		rows_add_build(&table, &context->arena, build, &sums);
	}
	rows_draw_trend(&table);
	page_table(page, "rows", &table);
	if (!context->builds.count)
		page_note(page, "No build is recorded. Record one with `make CC=\"btprof gcc\" "
		                "CXX=\"btprof g++\"`.");
	else if (!context->build && table_rows(&table) < context->builds.count)
		page_line(page, STYLE_FAINT, "The newest %zu of %zu builds; -n 0 lists all.",
		          table_rows(&table), context->builds.count);
	table_release(&table);
	return true;
}

const struct command builds_command = {
        .name = "builds",
        .usage = "[OPTIONS]",
        .summary = "list the recorded builds",
        .help = "Lists builds, newest first: 20 on a terminal, otherwise all. Give an id or a\n"
                "label from here to the --build option of any other command.\n",
        .options = QUERY_OPTIONS | TAKES(LIMIT),
        .needs = NEEDS_STORE,
        .run = run,
};
