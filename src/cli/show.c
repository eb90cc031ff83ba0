#include "base/text.h"
#include "cli/command.h"
#include "schedule/touch.h"
#include "store/steps.h"
#include "view/drill.h"
#include "view/rows.h"

#include <inttypes.h>

enum {
	DEFAULT_ROWS = 10,
	DEFAULT_DEPTH = 3,
	DEFAULT_LEAST_PERCENT = 2,
	BRIEF_ROWS = 3,
	HISTORY_ROWS = 8
};

static void describe_command(struct context *context, const struct unit_facts *unit)
{
	struct arena *arena = &context->arena;
	struct page *page = &context->page;
	text_list words = {0};
	struct buf command = {0};
	const char *folder = store_load_command(context->store, arena, unit->step_id, &words);
	text_add_shell(&command, words.items, words.count);
	page_field(page, "command",
	           value_text(words.count ? arena_text(arena, command.data) : NULL));
	page_field(page, "directory", value_text(folder));
	page_field(page, "cpu_us", value_if_known(unit->cpu_us));
	page_field(page, "max_rss_kb", value_if_known(unit->max_rss_kb));
	if (folder) {
		page_line(page, STYLE_PLAIN,
		          "%s CPU and %s at its peak, in %s:", format_time(arena, unit->cpu_us),
		          format_memory(arena, unit->max_rss_kb), folder);
		page_line(page, STYLE_FAINT, "%s", command.data);
	}
	page_gap(page);
	VEC_RELEASE(&words);
	buf_release(&command);
}

static bool describe_parts(struct context *context, const struct entry *entry, struct err *err)
{
	static const struct section sections[] = {{KIND_PHASE, "phases"},
	                                          {KIND_HEADER, "headers"},
	                                          {KIND_TEMPLATE, "templates"},
	                                          {KIND_CONSTEVAL, "constevals"},
	                                          {KIND_FUNCTION, "functions"}};
	struct rank_query query = {.limit = BRIEF_ROWS, .in = entry->row.name};
	bool ok = context_add_sections(context, sections, COUNT_OF(sections), query, err);
	page_gap(&context->page);
	return ok;
}

static void describe_history(struct context *context, const struct entry *entry)
{
	unit_facts_list units = {0};
	struct table table = {0};
	int64_t longest_us = 1;
	store_units_of_source(context->store, &context->arena, entry->row.figures.name_id,
	                      HISTORY_ROWS, &units);
	VEC_EACH(unit, &units)
		longest_us = max_i64(longest_us, unit->wall_us);
	VEC_EACH(unit, &units) {
		table_put(&table, (struct column){"build_id", "build", COLUMN_COUNT},
		          value_integer(unit->build_id));
		table_put(&table, (struct column){"start_us", "when", COLUMN_DATE},
		          value_if_known(unit->start_us));
		table_put(&table, (struct column){"wall_us", "wall", COLUMN_TIME},
		          value_integer(unit->wall_us));
		table_put(&table, (struct column){"cpu_us", "CPU", COLUMN_TIME},
		          value_if_known(unit->cpu_us));
		table_put(&table, (struct column){"max_rss_kb", "memory", COLUMN_MEMORY},
		          value_if_known(unit->max_rss_kb));
		table_put(&table, (struct column){"cached", NULL, COLUMN_PLAIN},
		          value_boolean(unit->is_cached));
		table_put(&table, (struct column){"basis", NULL, COLUMN_PLAIN},
		          value_text(basis_names[BASIS_MEASURED]));
		table_put(&table, (struct column){NULL, "", COLUMN_BAR},
		          value_real((double)unit->wall_us / (double)longest_us));
		table_end_row(&table);
	}
	if (units.count > 1)
		page_line(&context->page, STYLE_BOLD, "Its latest compiles");
	if (units.count > 1 || context->page.format == FORMAT_JSON)
		page_table(&context->page, "history", &table);
	page_gap(&context->page);
	table_release(&table);
	VEC_RELEASE(&units);
}

static void describe_touching(struct context *context, const struct entry *entry)
{
	struct arena *arena = &context->arena;
	struct touch_cost cost =
	        touch_cost_of(context->store, arena, context->build, entry->row.figures.name_id);
	struct table table = {0};
	if (!cost.units)
		return;
	table_put(&table, (struct column){"tus", NULL, COLUMN_COUNT}, value_integer(cost.units));
	table_put(&table, (struct column){"cpu_us", NULL, COLUMN_TIME},
	          value_if_known(cost.cpu_us));
	table_put(&table, (struct column){"predicted_wall_us", NULL, COLUMN_TIME},
	          value_if_known(cost.wall_us));
	table_put(&table, (struct column){"jobs", NULL, COLUMN_COUNT}, value_integer(cost.jobs));
	page_object(&context->page, "touch", &table);
	page_line(
	        &context->page, STYLE_PLAIN,
	        "Touching it rebuilds %s: %s of CPU, and a predicted %s of wall time at -j%" PRId64
	        ".",
	        format_count(arena, cost.units, "TU"), format_time(arena, cost.cpu_us),
	        format_time(arena, cost.wall_us), cost.jobs);
	table_release(&table);
}

static void describe_entry(struct context *context, const struct drill_view *view)
{
	const struct rank_row *row = &view->entry->row;
	struct page *page = &context->page;
	rows_introduce_build(page, context->build, &context->sums);
	page_field(page, "kind", value_text(kind_names[view->entry->kind]));
	page_field(page, "name", value_text(row->name));
	page_field(page, "total_us", value_integer(row->figures.total_us));
	page_field(page, "self_us", value_integer(row->figures.self_us));
	page_field(page, "count", value_integer(row->figures.count));
	page_field(page, "tus", value_integer(row->figures.units));
	page_field(page, "share", value_real(row->share));
	page_field(page, "basis", value_text(basis_names[row->figures.basis]));
	page_field(page, "covered_us", value_integer(view->drill->read_us));
	page_gap(page);
}

static bool describe(struct context *context, const struct drill_view *view, struct err *err)
{
	const struct drill *drill = view->drill;
	enum kind kind = view->entry->kind;
	struct caveat_subject subject = context_subject(context);
	text_list notes = {0};
	describe_entry(context, view);
	if (context->options.values[OPTION_OCCURRENCES] && context->page.format == FORMAT_CSV)
		drill_view_occurrences(view);
	drill_view_inside(view);
	if (kind == KIND_TU && drill->units.count) {
		if (!describe_parts(context, view->entry, err))
			return false;
		describe_command(context, drill->units.items);
		describe_history(context, view->entry);
	}
	drill_view_list(view, "callers", kind == KIND_HEADER ? "Included by" : "Caused directly by",
	                &drill->callers);
	if (kind == KIND_HEADER)
		drill_view_list(view, "chains", "Include chains", &drill->chains);
	if (kind == KIND_TEMPLATE || kind == KIND_INSTANTIATION)
		drill_view_list(view, "triggers", "Triggered by the project's code at",
		                &drill->triggers);
	if (kind != KIND_TU && kind != KIND_FUNCTION)
		drill_view_units(view);
	if (context->options.values[OPTION_OCCURRENCES] && context->page.format != FORMAT_CSV)
		drill_view_occurrences(view);
	if (kind == KIND_HEADER)
		describe_touching(context, view->entry);
	if (drill->units_read < drill->units.count)
		VEC_ADD(&notes,
		        arena_format(&context->arena,
		                     "The trees come from the costliest %zu of %zu TUs, which hold "
		                     "%s of its time.",
		                     drill->units_read, drill->units.count,
		                     format_share(&context->arena,
		                                  (double)drill->read_us /
		                                          (double)max_i64(
		                                                  view->entry->row.figures.total_us,
		                                                  1))));
	if (!drill->tree.count)
		caveats_about_detail(&subject, &notes);
	context_add_notes(context, &notes);
	if (drill->basis == BASIS_SAMPLED)
		page_line(&context->page, STYLE_FAINT,
		          "GCC's times are sampled; a count with + is a lower bound.");
	return true;
}

static bool run(struct context *context, struct err *err)
{
	const struct options *options = &context->options;
	const char *offered[KIND_COUNT] = {0};
	int kind = KIND_COUNT;
	int64_t limit = DEFAULT_ROWS;
	int64_t depth = DEFAULT_DEPTH;
	double least_percent =
	        context->page.format == FORMAT_JSON || context->page.format == FORMAT_CSV
	                ? 0
	                : DEFAULT_LEAST_PERCENT;
	struct entry entry;
	struct drill drill;
	memcpy(offered, kind_names, (KIND_FUNCTION + 1) * sizeof(*offered));
	offered[KIND_CONSTEVAL] = kind_names[KIND_CONSTEVAL];
	if (!choice_read(options->values[OPTION_BY_SHOWN], "KIND", offered, KIND_COUNT, &kind,
	                 err) ||
	    !options_count(options, OPTION_LIMIT, &limit, err) ||
	    !options_count(options, OPTION_DEPTH, &depth, err) ||
	    !options_percentage(options, OPTION_MIN_SHARE, &least_percent, err) ||
	    !lookup_entry(&entry, context->store, &context->arena, context->build,
	                  context->sums.work_us, (enum kind)kind, options->operands.items[0], err))
		return false;
	bool ok =
	        drill_make(&drill, context->store, &context->arena, context->build, &entry, err) &&
	        describe(context,
	                 &(struct drill_view){&context->page, &entry, &drill, context->sums.work_us,
	                                      (size_t)limit, (size_t)depth, least_percent / 100},
	                 err);
	drill_release(&drill);
	return ok;
}

const struct command show_command = {
        .name = "show",
        .usage = "NAME [OPTIONS]",
        .summary = "look inside a TU, header or template, and at what causes it",
        .help = "NAME is any distinct part of the name of a TU, header, template, instantiation\n"
                "or function. Shows the tree of what is inside it, and who includes or triggers\n"
                "it, with file and line where the compiler gives them.\n\n"
                "Examples:\n"
                "  btprof show parser.cpp\n"
                "  btprof show regex --by header\n"
                "  btprof show std::vector::push_back --occurrences\n",
        .options = QUERY_OPTIONS | TAKES(BY_SHOWN) | TAKES(LIMIT) | TAKES(DEPTH) |
                   TAKES(MIN_SHARE) | TAKES(OCCURRENCES),
        .fewest_operands = 1,
        .most_operands = 1,
        .needs = NEEDS_BUILD,
        .run = run,
};
