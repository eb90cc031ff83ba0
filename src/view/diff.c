#include "view/diff.h"

#include "query/short_paths.h"
#include "schedule/timeline.h"
#include "view/rows.h"

#include <inttypes.h>

static const char *signed_time(struct arena *arena, int64_t delta_us)
{
	return arena_format(arena, "%s%s", delta_us < 0 ? "-" : "+",
	                    format_time(arena, llabs(delta_us)));
}

static const char *describe_side(struct page *page, const char *key, const struct diff_side *side)
{
	const struct build *build = side->builds.items[0];
	struct arena *arena = &page->arena;
	struct build_sums sums;
	struct table table = {0};
	store_sum_build(side->store, arena, build->id, &sums);
	rows_add_build(&table, arena, build, &sums);
	table.filled = table.columns.count;
	table_put(&table, (struct column){"repeats", NULL, COLUMN_COUNT},
	          value_integer((int64_t)side->builds.count));
	page_object(page, key, &table);
	table_release(&table);
	if (side->builds.count > 1)
		return arena_format(arena, "%s (%zu repeats)", build->label, side->builds.count);
	return arena_format(arena, "build %" PRId64 "%s", build->id,
	                    build->label ? arena_format(arena, " (%s)", build->label) : "");
}

static void describe_verdict(struct page *page, const struct diff *diff)
{
	static const char *const verdicts[] = {"same", "slower", "faster"};
	struct arena *arena = &page->arena;
	const char *old = describe_side(page, "old", &diff->sides[OLD]);
	const char *new = describe_side(page, "new", &diff->sides[NEW]);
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

static void describe_causes(struct page *page, const struct diff *diff, size_t limit)
{
	struct arena *arena = &page->arena;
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
	if (page->format != FORMAT_CSV)
		page_table(page, "causes", &table);
	page_gap(page);
	table_release(&table);
}

static void describe_rows(struct page *page, const struct diff *diff, size_t limit)
{
	struct arena *arena = &page->arena;
	struct table table = {0};
	text_list paths = {0};
	bool is_for_people = page_is_for_people(page);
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
	page_table(page, "rows", &table);
	page_gap(page);
	if (lone_counts[OLD] || lone_counts[NEW])
		page_note(page,
		          arena_format(arena, "The verdict leaves out %zu removed and %s.",
		                       lone_counts[OLD],
		                       format_count(arena, (int64_t)lone_counts[NEW], "added TU")));
	table_release(&table);
	VEC_RELEASE(&paths);
}

static void describe_timelines(struct page *page, const struct diff *diff)
{
	static const char *const keys[][2] = {{"old_wall_us", "old_critical_path_us"},
	                                      {"new_wall_us", "new_critical_path_us"}};
	struct arena *arena = &page->arena;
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
		page_field(page, keys[side][0], value_if_known(wall_us[side]));
		page_field(page, keys[side][1], value_if_known(path_us[side]));
		timeline_release(&timeline);
	}
	if (wall_us[OLD] >= 0 && wall_us[NEW] >= 0)
		page_line(page, STYLE_PLAIN,
		          "Wall time went from %s to %s, and the critical path from %s (through "
		          "%s) to %s (through %s), noise included.",
		          format_time(arena, wall_us[OLD]), format_time(arena, wall_us[NEW]),
		          format_time(arena, path_us[OLD]), longest[OLD],
		          format_time(arena, path_us[NEW]), longest[NEW]);
}

void diff_view_add(struct page *page, const struct diff *diff, size_t limit)
{
	describe_verdict(page, diff);
	describe_causes(page, diff, limit);
	describe_rows(page, diff, limit);
	describe_timelines(page, diff);
	VEC_EACH(warning, &diff->warnings)
		page_note(page, *warning);
}
