#include "view/diff.h"

#include "query/short_paths.h"
#include "view/rows.h"

#include <inttypes.h>

static const char *signed_time(struct arena *arena, int64_t delta_us)
{
	return arena_format(arena, "%s%s", delta_us < 0 ? "-" : "+",
	                    format_time(arena, llabs(delta_us)));
}

static const char *describe_side(struct page *page, const char *key, const struct diff_side *side)
{
	static const struct column columns[] = {{"repeats", NULL, COLUMN_COUNT}};
	const struct build *build = side->builds.items[0].build;
	struct arena *arena = &page->arena;
	struct table table = rows_of_builds(arena, side->builds.items, 1, false);
	TABLE_EXTEND(&table, columns);
	TABLE_PUT(&table, columns, value_count(side->builds.count));
	page_object(page, key, &table);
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

static struct value value_change(struct arena *arena, int64_t delta_us, const char *word)
{
	return value_shown_as(value_integer(delta_us), word ? word : signed_time(arena, delta_us));
}

static void describe_causes(struct page *page, const struct diff *diff, size_t limit)
{
	static const struct column columns[] = {{"kind", NULL, COLUMN_PLAIN},
	                                        {"delta_us", "change", COLUMN_TIME},
	                                        {"moved_us", NULL, COLUMN_TIME},
	                                        {"tus", "TUs", COLUMN_COUNT},
	                                        BASIS_COLUMN,
	                                        {"text", "cause", COLUMN_PROSE}};
	struct table table = TABLE_OF(columns);
	VEC_EACH(cause, &diff->causes) {
		if (cause->moved_us > 0)
			table_set_heading(&table, "moved_us", "only moved");
		if (!limit || table_rows(&table) < limit)
			TABLE_PUT(&table, columns, value_text(cause->kind),
			          value_change(&page->arena, cause->delta_us, NULL),
			          value_integer(cause->moved_us), value_integer(cause->units),
			          value_basis(BASIS_INFERRED), value_text(cause->text));
	}
	(page->format == FORMAT_CSV ? page_data_table : page_table)(page, "causes", &table);
	page_gap(page);
}

static void describe_rows(struct page *page, const struct diff *diff, size_t limit)
{
	static const struct column columns[] = {
	        {"kind", "kind", COLUMN_PLAIN},      {"name", NULL, COLUMN_PLAIN},
	        {"old_us", "old", COLUMN_TIME},      {"new_us", "new", COLUMN_TIME},
	        {"delta_us", "change", COLUMN_TIME}, {"significant", NULL, COLUMN_PLAIN},
	        {"status", NULL, COLUMN_PLAIN},      BASIS_COLUMN,
	        {NULL, "name", COLUMN_NAME}};
	struct arena *arena = &page->arena;
	struct table table = TABLE_OF(columns);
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
		TABLE_PUT(&table, columns, value_text(kind_names[row->kind]), value_text(row->name),
		          value_integer(row->us[OLD]), value_integer(row->us[NEW]),
		          value_change(arena, row->delta_us, row->change),
		          value_boolean(row->is_significant), value_text(row->change),
		          value_basis(row->basis), value_text(shown));
	}
	table_set_heading(&table, "significant", limit ? NULL : "significant");
	page_table(page, "rows", &table);
	page_gap(page);
	if (lone_counts[OLD] || lone_counts[NEW])
		page_note(page,
		          arena_format(arena, "The verdict leaves out %zu removed and %s.",
		                       lone_counts[OLD],
		                       format_count(arena, (int64_t)lone_counts[NEW], "added TU")));
	VEC_RELEASE(&paths);
}

static void describe_timelines(struct page *page, const struct diff_side *old,
                               const struct diff_side *new)
{
	struct arena *arena = &page->arena;
	page_field(page, "old_wall_us", value_if_known(old->wall_us));
	page_field(page, "old_critical_path_us", value_if_known(old->critical_us));
	page_field(page, "new_wall_us", value_if_known(new->wall_us));
	page_field(page, "new_critical_path_us", value_if_known(new->critical_us));
	if (old->wall_us >= 0 && new->wall_us >= 0)
		page_line(page, STYLE_PLAIN,
		          "Wall time went from %s to %s, and the critical path from %s (through "
		          "%s) to %s (through %s), noise included.",
		          format_time(arena, old->wall_us), format_time(arena, new->wall_us),
		          format_time(arena, old->critical_us), old->longest_critical,
		          format_time(arena, new->critical_us), new->longest_critical);
}

void diff_view_add(struct page *page, const struct diff *diff, size_t limit)
{
	describe_verdict(page, diff);
	describe_causes(page, diff, limit);
	describe_rows(page, diff, limit);
	describe_timelines(page, &diff->sides[OLD], &diff->sides[NEW]);
	page_notes(page, &diff->warnings);
}
