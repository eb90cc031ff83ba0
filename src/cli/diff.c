#include "analysis/diff.h"
#include "analysis/build_ref.h"
#include "analysis/short_paths.h"
#include "analysis/timeline.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "output/rows.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
	DEFAULT_ROWS = 10,
	EXIT_GATE_FAILED = 1,
	READER_PATIENCE_MS = 5000
};

/* A side that was given as a database file. */
struct other_database {
	struct store *store;
	build_list builds;
};

static void add_repeats(struct diff_side *side, const build_list *builds,
                        const struct build *newest, bool with_its_label)
{
	VEC_ADD(&side->builds, newest);
	VEC_EACH(build, builds)
		if (with_its_label && build != newest && build->has_units && newest->label &&
		    text_equal(build->label, newest->label))
			VEC_ADD(&side->builds, build);
}

static bool choose_side(struct context *context, const char *ref, struct diff_side *side,
                        struct other_database *other, struct err *err)
{
	struct build_choice choice;
	struct store_failure failure;
	struct stat status;
	*side = (struct diff_side){.store = context->store, .arena = &context->arena};
	if (build_ref_resolve(&context->builds, ref, context->directory, &choice, err)) {
		if (choice.is_elsewhere)
			cli_warn("warning: no build was recorded in or around this folder; %s is "
			         "build %" PRId64 ", from %s",
			         ref, choice.build->id, choice.build->directory);
		add_repeats(side, &context->builds, choice.build,
		            text_equal(choice.build->label, ref));
		return true;
	}
	if (stat(ref, &status) || !S_ISREG(status.st_mode))
		return false;
	if (!(side->store = other->store =
	              store_open(ref, STORE_READ, READER_PATIENCE_MS, &failure)))
		return err_set(err, "%s", failure.err.text);
	store_list_builds(other->store, &context->arena, &other->builds);
	if (!other->builds.count)
		return store_ok(other->store, err) && err_set(err, "'%s' holds no build", ref);
	if (!build_ref_resolve(&other->builds, NULL, "/", &choice, err))
		return false;
	add_repeats(side, &other->builds, choice.build, true);
	return true;
}

static const char *signed_time(struct arena *arena, int64_t delta_us)
{
	return arena_format(arena, "%s%s", delta_us < 0 ? "-" : "+",
	                    format_time(arena, llabs(delta_us)));
}

static const char *describe_side(struct context *context, const char *key,
                                 const struct diff_side *side)
{
	const struct build *build = side->builds.items[0];
	struct arena *arena = &context->arena;
	struct build_sums sums;
	struct table table = {0};
	store_sum_build(side->store, arena, build->id, &sums);
	rows_add_build(&table, arena, build, &sums);
	table.filled = table.columns.count;
	table_put(&table, (struct column){"repeats", NULL, COLUMN_COUNT},
	          value_integer((int64_t)side->builds.count));
	page_object(&context->page, key, &table);
	table_release(&table);
	if (side->builds.count > 1)
		return arena_format(arena, "%s (%zu repeats)", build->label, side->builds.count);
	return arena_format(arena, "build %" PRId64 "%s", build->id,
	                    build->label ? arena_format(arena, " (%s)", build->label) : "");
}

static void describe_verdict(struct context *context, const struct diff *diff)
{
	static const char *const verdicts[] = {"same", "slower", "faster"};
	struct arena *arena = &context->arena;
	struct page *page = &context->page;
	const char *old = describe_side(context, "old", &diff->sides[OLD]);
	const char *new = describe_side(context, "new", &diff->sides[NEW]);
	page_field(page, "verdict", value_text(verdicts[diff->verdict]));
	page_field(page, "old_cpu_us", value_integer(diff->cpu_us[OLD]));
	page_field(page, "new_cpu_us", value_integer(diff->cpu_us[NEW]));
	page_field(page, "delta_us", value_integer(diff->delta_us));
	page_field(page, "change", value_real(diff->change));
	page_field(page, "drift", value_real(diff->drift));
	page_field(page, "interval_low",
	           diff->has_interval ? value_real(diff->interval[0]) : value_text(NULL));
	page_field(page, "interval_high",
	           diff->has_interval ? value_real(diff->interval[1]) : value_text(NULL));
	page_field(page, "compared_tus", value_integer((int64_t)diff->pairs.count));
	page_field(page, "changed_tus", value_integer((int64_t)diff->changed));
	if (diff->verdict == VERDICT_SAME)
		page_line(page, STYLE_BOLD, "No change beyond noise from %s to %s.", old, new);
	else
		page_line(page, diff->verdict == VERDICT_SLOWER ? STYLE_ALERT : STYLE_BOLD,
		          "%s by %.1f%% (%s of CPU) from %s to %s.",
		          diff->verdict == VERDICT_SLOWER ? "Slower" : "Faster",
		          100 * (diff->change < 0 ? -diff->change : diff->change),
		          signed_time(arena, diff->delta_us), old, new);
	page_line(page, STYLE_PLAIN,
	          "Both compiled %s, in %s and then %s of CPU; %zu changed in includes, templates, "
	          "memory or flags.",
	          format_count(arena, (int64_t)diff->pairs.count, "TU"),
	          format_time(arena, diff->cpu_us[OLD]), format_time(arena, diff->cpu_us[NEW]),
	          diff->changed);
	if (diff->drift_source)
		page_line(page, STYLE_FAINT,
		          "Going by %s, the machine's own speed moved the time by %+.1f%%, which "
		          "is taken out.",
		          diff->drift_source, 100 * (diff->drift - 1));
	if (diff->has_interval)
		page_line(
		        page, STYLE_PLAIN,
		        "The repeats put the change between %+.1f%% and %+.1f%% (99%% confidence).",
		        100 * diff->interval[0], 100 * diff->interval[1]);
	page_gap(page);
}

static void describe_causes(struct context *context, const struct diff *diff, size_t limit)
{
	struct arena *arena = &context->arena;
	struct table table = {0};
	bool has_moves = false;
	VEC_EACH(cause, &diff->causes)
		has_moves |= cause->moved_us > 0;
	for (size_t i = 0; i < diff->causes.count && (!limit || i < limit); i++) {
		const struct diff_cause *cause = &diff->causes.items[i];
		table_put(&table, (struct column){"kind", NULL, COLUMN_PLAIN},
		          value_text(cause->kind));
		table_put(&table, (struct column){"delta_us", "change", COLUMN_TIME},
		          value_integer(cause->delta_us));
		table_show_as(&table, signed_time(arena, cause->delta_us));
		table_put(&table,
		          (struct column){"moved_us", has_moves ? "only moved" : NULL, COLUMN_TIME},
		          value_integer(cause->moved_us));
		table_put(&table, (struct column){"tus", "TUs", COLUMN_COUNT},
		          value_integer(cause->units));
		table_put(&table, (struct column){"basis", NULL, COLUMN_PLAIN},
		          value_text(basis_names[BASIS_INFERRED]));
		table_put(&table, (struct column){"text", "cause", COLUMN_PROSE},
		          value_text(cause->text));
		table_end_row(&table);
	}
	if (context->page.format != FORMAT_CSV)
		page_table(&context->page, "causes", &table);
	page_gap(&context->page);
	table_release(&table);
}

static void describe_rows(struct context *context, const struct diff *diff, size_t limit)
{
	struct arena *arena = &context->arena;
	struct table table = {0};
	text_list paths = {0};
	bool is_for_people =
	        context->page.format == FORMAT_TEXT || context->page.format == FORMAT_MARKDOWN;
	size_t lone_counts[2] = {0};
	VEC_EACH(row, &diff->rows)
		if (ranking_is_of_paths(row->kind))
			VEC_ADD(&paths, row->name);
	short_paths_prepare(&paths);
	VEC_EACH(row, &diff->rows) {
		lone_counts[row->us[NEW] > 0] += row->change != NULL;
		if (is_for_people && limit &&
		    (table_rows(&table) >= limit || !(row->is_significant || row->change)))
			continue;
		const char *shown =
		        ranking_is_of_paths(row->kind) ? short_path(&paths, row->name) : row->name;
		table_put(&table, (struct column){"kind", "kind", COLUMN_PLAIN},
		          value_text(kind_names[row->kind]));
		table_put(&table, (struct column){"name", NULL, COLUMN_PLAIN},
		          value_text(row->name));
		table_put(&table, (struct column){"old_us", "old", COLUMN_TIME},
		          value_integer(row->us[OLD]));
		table_put(&table, (struct column){"new_us", "new", COLUMN_TIME},
		          value_integer(row->us[NEW]));
		table_put(&table, (struct column){"delta_us", "change", COLUMN_TIME},
		          value_integer(row->delta_us));
		table_show_as(&table,
		              row->change ? row->change : signed_time(arena, row->delta_us));
		table_put(
		        &table,
		        (struct column){"significant", limit ? NULL : "significant", COLUMN_PLAIN},
		        value_boolean(row->is_significant));
		table_put(&table, (struct column){"status", NULL, COLUMN_PLAIN},
		          value_text(row->change));
		table_put(&table, (struct column){"basis", NULL, COLUMN_PLAIN},
		          value_text(basis_names[row->basis]));
		table_put(&table, (struct column){NULL, "name", COLUMN_NAME}, value_text(shown));
		table_end_row(&table);
	}
	page_table(&context->page, "rows", &table);
	page_gap(&context->page);
	if (lone_counts[OLD] || lone_counts[NEW])
		page_note(&context->page,
		          arena_format(arena, "The verdict leaves out %zu removed and %s.",
		                       lone_counts[OLD],
		                       format_count(arena, (int64_t)lone_counts[NEW], "added TU")));
	table_release(&table);
	free(paths.items);
}

static void describe_timelines(struct context *context, const struct diff *diff)
{
	static const char *const keys[][2] = {{"old_wall_us", "old_critical_path_us"},
	                                      {"new_wall_us", "new_critical_path_us"}};
	struct arena *arena = &context->arena;
	int64_t wall_us[2];
	int64_t path_us[2];
	const char *longest[2] = {"", ""};
	for (int side = OLD; side <= NEW; side++) {
		struct timeline timeline;
		struct err ignored;
		int64_t longest_us = 0;
		bool has_one = timeline_make(&timeline, diff->sides[side].store, arena,
		                             diff->sides[side].builds.items[0], &ignored);
		wall_us[side] = has_one ? timeline.occupancy.wall_us : UNKNOWN;
		path_us[side] = has_one ? timeline.graph.critical_us : UNKNOWN;
		VEC_EACH(link, &timeline.graph.critical_path) {
			if (link->node->step && link->node->wall_us > longest_us) {
				longest_us = link->node->wall_us;
				longest[side] = short_path(&timeline.names, link->node->step->name);
			}
		}
		page_field(&context->page, keys[side][0], value_if_known(wall_us[side]));
		page_field(&context->page, keys[side][1], value_if_known(path_us[side]));
		timeline_release(&timeline);
	}
	if (wall_us[OLD] >= 0 && wall_us[NEW] >= 0)
		page_line(&context->page, STYLE_PLAIN,
		          "Wall time went from %s to %s, and the critical path from %s (through "
		          "%s) to %s (through %s), noise included.",
		          format_time(arena, wall_us[OLD]), format_time(arena, wall_us[NEW]),
		          format_time(arena, path_us[OLD]), longest[OLD],
		          format_time(arena, path_us[NEW]), longest[NEW]);
}

static void describe(struct context *context, const struct diff *diff, size_t limit,
                     double gate_percent)
{
	describe_verdict(context, diff);
	describe_causes(context, diff, limit);
	describe_rows(context, diff, limit);
	describe_timelines(context, diff);
	VEC_EACH(warning, &diff->warnings)
		page_note(&context->page, *warning);
	if (gate_percent >= 0 && diff->verdict == VERDICT_SLOWER &&
	    100 * diff->change > gate_percent) {
		page_note(&context->page,
		          arena_format(&context->arena, "That is above the limit of %g%%.",
		                       gate_percent));
		context->exit_status = EXIT_GATE_FAILED;
	}
}

/* Two artifacts can be compared on a machine that has recorded nothing. */
static bool open_own_database(struct context *context, struct err *err)
{
	const text_list *refs = &context->options.operands;
	bool names_two_files =
	        refs->count == 2 && file_exists(refs->items[0]) && file_exists(refs->items[1]);
	return (names_two_files && !file_exists(context->location.database)) ||
	       context_open_store(context, err);
}

static bool run(struct context *context, struct err *err)
{
	const struct options *options = &context->options;
	const text_list *refs = &options->operands;
	const char *default_new =
	        options->values[OPTION_BUILD] ? options->values[OPTION_BUILD] : "last";
	struct other_database others[2] = {{0}};
	struct diff diff = {.arena = &context->arena};
	int64_t limit = DEFAULT_ROWS;
	double gate_percent = -1;
	bool ok = options_count(options, OPTION_LIMIT, &limit, err) &&
	          options_percentage(options, OPTION_FAIL_ABOVE, &gate_percent, err) &&
	          open_own_database(context, err) &&
	          choose_side(context, refs->count ? refs->items[0] : "last~1", &diff.sides[OLD],
	                      &others[OLD], err) &&
	          choose_side(context, refs->count > 1 ? refs->items[1] : default_new,
	                      &diff.sides[NEW], &others[NEW], err) &&
	          diff_make(&diff, err);
	if (ok)
		describe(context, &diff, (size_t)limit, gate_percent);
	diff_release(&diff);
	for (int side = OLD; side <= NEW; side++) {
		store_close(others[side].store);
		free(others[side].builds.items);
	}
	return ok;
}

const struct command diff_command = {
        .name = "diff",
        .usage = "[OLD [NEW]] [OPTIONS]",
        .summary = "what changed between two builds, beyond noise, and why",
        .help = "Compares the CPU time of the TUs that both builds compiled, and names the cause\n"
                "of a change. OLD and NEW are REFs, by default last~1 and last. A label means all\n"
                "the builds that have it, as repeats. Either may also be a database file.\n\n"
                "Examples:\n"
                "  btprof diff\n"
                "  btprof diff main.db last --fail-above 5 --format markdown\n",
        .options = QUERY_OPTIONS | TAKES(LIMIT) | TAKES(FAIL_ABOVE),
        .most_operands = 2,
        .needs = NEEDS_LOCATION,
        .run = run,
};
