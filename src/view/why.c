#include "view/why.h"

#include "base/format.h"
#include "query/scope.h"

#include <inttypes.h>

static struct value value_change(const struct rebuild_cause *cause)
{
	static const char *const words[] = {
	        [CHANGE_TOUCHED] = "touched", [CHANGE_CONTENT] = "changed"};
	return value_text(words[cause->change]);
}

static void describe_rows(struct page *page, const struct why *why, size_t limit, bool is_shown)
{
	static const struct column columns[] = {{"name", NULL, COLUMN_PLAIN},
	                                        {"reason", NULL, COLUMN_PLAIN},
	                                        {"tus", "TUs", COLUMN_COUNT},
	                                        {"cpu_us", "CPU", COLUMN_TIME},
	                                        {"share", "share", COLUMN_SHARE},
	                                        {"wasted_tus", NULL, COLUMN_COUNT},
	                                        {"wasted_us", "wasted", COLUMN_TIME},
	                                        {"builds", "builds", COLUMN_COUNT},
	                                        {"change", NULL, COLUMN_PLAIN},
	                                        {"via", NULL, COLUMN_PLAIN},
	                                        BASIS_COLUMN,
	                                        {"text", "why", COLUMN_PROSE}};
	struct table table = TABLE_OF(columns);
	table_set_heading(&table, "builds", why->builds > 1 ? "builds" : NULL);
	for (size_t i = 0; i < why->rows.count && (!limit || i < limit); i++) {
		const struct why_row *row = &why->rows.items[i];
		TABLE_PUT(&table, columns, value_text(row->name),
		          value_text(rebuild_reason_names[row->cause->reason]),
		          value_integer(row->all.units), value_integer(row->all.cpu_us),
		          value_real(share_of(row->all.cpu_us, why->all.cpu_us)),
		          value_integer(row->wasted.units),
		          value_shown_as(value_integer(row->wasted.cpu_us),
		                         row->wasted.units ? NULL : "-"),
		          value_integer(row->builds), value_change(row->cause),
		          value_text(row->cause->behind ? row->cause->name : NULL),
		          value_basis(BASIS_INFERRED), value_text(row->text));
	}
	if (is_shown || !page_is_for_people(page))
		page_table(page, "rows", &table);
	table_release(&table);
	if (is_shown && limit && limit < why->rows.count)
		page_line(page, STYLE_FAINT, "The costliest %zu of %zu causes; -n 0 lists all.",
		          limit, why->rows.count);
	page_gap(page);
}

static void describe_waste(struct page *page, const struct why *why, bool is_shown)
{
	struct arena *arena = &page->arena;
	const char *touched = arena_format(arena, "%s for files whose content had not changed",
	                                   format_count(arena, why->touched.units, "TU"));
	const char *same = arena_format(arena, "%s came out as the same object as before",
	                                format_count(arena, why->same_object.units, "TU"));
	page_field(page, "touched_tus", value_integer(why->touched.units));
	page_field(page, "touched_us", value_integer(why->touched.cpu_us));
	page_field(page, "same_object_tus", value_integer(why->same_object.units));
	page_field(page, "same_object_us", value_integer(why->same_object.cpu_us));
	page_field(page, "wasted_tus", value_integer(why->wasted.units));
	page_field(page, "wasted_us", value_integer(why->wasted.cpu_us));
	if (is_shown && why->wasted.units)
		page_line(page, STYLE_PLAIN, "Wasted: %s, or %s. %s%s%s%s.",
		          format_time(arena, why->wasted.cpu_us),
		          format_share(arena, share_of(why->wasted.cpu_us, why->all.cpu_us)),
		          why->touched.units ? "It compiled " : "",
		          why->touched.units ? touched : "",
		          why->touched.units && why->same_object.units ? ", and " : "",
		          why->same_object.units ? same : "");
}

static const struct column link_columns[] = {{"source", NULL, COLUMN_PLAIN},
                                             {"output", NULL, COLUMN_PLAIN},
                                             {"build_id", NULL, COLUMN_COUNT},
                                             {"depth", NULL, COLUMN_COUNT},
                                             {"name", NULL, COLUMN_PLAIN},
                                             {"reason", NULL, COLUMN_PLAIN},
                                             {"change", NULL, COLUMN_PLAIN},
                                             {"tool", NULL, COLUMN_PLAIN},
                                             BASIS_COLUMN};

static void describe_unit(struct page *page, const struct build *build,
                          const struct rebuild *rebuild, struct table *links)
{
	struct arena *arena = &page->arena;
	const struct unit_facts *unit = &rebuild->unit;
	page_line(page, STYLE_BOLD, "%s was compiled%s%s in build %" PRId64 ", for %s:",
	          scope_relative(build, unit->source), unit->output ? " into " : "",
	          unit->output ? scope_relative(build, unit->output) : "", unit->build_id,
	          format_time(arena, unit->cpu_us < 0 ? unit->wall_us : unit->cpu_us));
	VEC_EACH(cause, &rebuild->causes) {
		int depth = 0;
		for (const struct rebuild_cause *link = *cause; link;
		     link = link->behind, depth++) {
			page_line(page, STYLE_PLAIN, "%*s%s %s", 2 * depth + 2, "",
			          depth || cause == rebuild->causes.items ? "because" : "and",
			          why_describe_link(arena, build, link));
			TABLE_PUT(links, link_columns, value_text(unit->source),
			          value_text(unit->output), value_integer(unit->build_id),
			          value_integer(depth), value_text(link->name),
			          value_text(rebuild_reason_names[link->reason]),
			          value_change(link), value_text(link->tool),
			          value_basis(BASIS_INFERRED));
		}
	}
	if (rebuild->made_same_object)
		page_line(page, STYLE_PLAIN,
		          "It came out as the same object as in build %" PRId64 ".",
		          rebuild->before.build_id);
	page_gap(page);
}

void why_view_add(struct page *page, const struct build *build, const struct why *why, size_t limit,
                  const char *since)
{
	struct table links = TABLE_OF(link_columns);
	bool shows_chains = why->units.count && !since;
	page_field(page, "builds", value_integer(why->builds));
	page_field(page, "tus", value_integer(why->all.units));
	page_field(page, "cpu_us", value_integer(why->all.cpu_us));
	if (since)
		page_line(page, STYLE_BOLD, "Over the %s of the last %s",
		          format_count(&page->arena, why->builds, "build"), since);
	if (!shows_chains)
		page_line(page, STYLE_PLAIN, "%s.",
		          why->all.units ? why->sentence : "It compiled nothing");
	page_gap(page);
	describe_rows(page, why, limit, !shows_chains);
	for (size_t i = 0; shows_chains && i < why->units.count; i++)
		describe_unit(page, build, &why->units.items[i], &links);
	if (shows_chains)
		page_data_table(page, "chain", &links);
	table_release(&links);
	describe_waste(page, why, !shows_chains);
	page_notes(page, &why->notes);
}
