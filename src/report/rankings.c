/* The report's rankings, and what `show` says of each row. */
#include "report/parts.h"

#include "view/drill.h"
#include "view/rows.h"

enum {
	USUAL_ROWS = 500,
	ROWS_OF_A_HUGE_BUILD = 200,
	HUGE_BUILD_UNITS = 2000,
	MOST_TU_ROWS = 30000
};
enum {
	MOST_OPENED = 200,
	MOST_OPENED_FRAMES = 600000
};
enum {
	LIST_ROWS = 8,
	TREE_DEPTH = 3
};
#define LEAST_TREE_SHARE 0.03

struct opened_units {
	unit_facts_list units; /* the costliest first */
	struct id_map places;  /* in those, by id, as index + 1 */
	VEC(struct opened_unit) opened;
};

static bool open_units(struct opened_units *opened_units, struct report *report, struct err *err)
{
	size_t frames = 0;
	bool ok = true;
	store_units_of_build(report->chosen->store, report->arena, report->chosen->build->id,
	                     &opened_units->units);
	VEC_SORT(&opened_units->units, unit_facts_compare_times);
	VEC_EACH(unit, &opened_units->units) {
		struct opened_unit opened;
		*id_map_at(&opened_units->places, unit->id) = unit - opened_units->units.items + 1;
		if (!ok || opened_units->opened.count == MOST_OPENED ||
		    frames >= MOST_OPENED_FRAMES)
			continue;
		ok = opened_unit_load(&opened, report->chosen->store, unit, err);
		frames += opened.nesting.frames.count;
		VEC_ADD(&opened_units->opened, opened);
	}
	if (opened_units->opened.count < opened_units->units.count)
		VEC_ADD(&report->left_out,
		        arena_format(report->arena,
		                     "The view of a header, template or function comes from the "
		                     "%zu slowest of %zu TUs, or else from the one where it took "
		                     "longest. `btprof show` reads those where it costs most.",
		                     opened_units->opened.count, opened_units->units.count));
	return ok;
}

static bool add_view(struct report *report, struct opened_units *opened_units,
                     const struct entry *entry, struct err *err)
{
	struct page page = report_start_page(report);
	struct drill drill;
	struct opened_unit extra = {0};
	int64_t place = id_map_get(&opened_units->places, entry->row.figures.longest_unit_id);
	bool ok = true;
	drill_make_from(&drill, opened_units->opened.items, opened_units->opened.count, &page.arena,
	                report->chosen->build, entry);
	if (!drill.units.count && (size_t)place > opened_units->opened.count &&
	    opened_units->units.items) {
		drill_release(&drill);
		ok = opened_unit_load(&extra, report->chosen->store,
		                      &opened_units->units.items[place - 1], err);
		drill_make_from(&drill, &extra, 1, &page.arena, report->chosen->build, entry);
	}
	struct drill_view view = {
	        &page,     entry,      &drill,           report->chosen->sums.work_us,
	        LIST_ROWS, TREE_DEPTH, LEAST_TREE_SHARE, report->chosen->build};
	drill_view_inside(&view);
	drill_view_list(&view, "callers", "", &drill.callers);
	drill_view_list(&view, "chains", "", &drill.chains);
	drill_view_list(&view, "triggers", "", &drill.triggers);
	drill_view_units(&view);
	page_field(&page, "covered_us", value_integer(drill.read_us));
	page.lines.count = 1; /* the opening sentence; the page has its own headings */
	report_end_page(report, &page);
	drill_release(&drill);
	opened_unit_release(&extra);
	return ok;
}

static bool add_ranking(struct report *report, struct opened_units *opened_units, enum kind kind,
                        struct err *err)
{
	struct page page = report_start_page(report);
	struct ranking ranking;
	size_t limit =
	        opened_units->units.count > HUGE_BUILD_UNITS ? ROWS_OF_A_HUGE_BUILD : USUAL_ROWS;
	bool has_views = kind != KIND_TU && kind != KIND_PASS;
	bool ok = ranking_make(
	        &ranking, report->chosen,
	        &(struct rank_query){.kind = kind, .limit = kind == KIND_TU ? MOST_TU_ROWS : limit},
	        err);
	struct table table =
	        rows_of_ranking(report->arena, report->chosen->build, &ranking, SORT_TOTAL);
	page_table(&page, "rows", &table);
	page_field(&page, "entries", value_integer((int64_t)ranking.entries));
	buf_format(&report->data, "\"%s\":{\"top\":", kind_names[kind]);
	report_end_page(report, &page);
	buf_add_text(&report->data, "\"views\":[");
	VEC_EACH(row, &ranking.rows)
		ok = ok && (!has_views ||
		            add_view(report, opened_units, &(struct entry){kind, *row}, err));
	buf_add_text(&report->data, "null]},\n");
	if (ranking.rows.count < ranking.entries)
		VEC_ADD(&report->left_out,
		        arena_format(report->arena,
		                     "Of %zu %s, the %zu with the most total time are listed. "
		                     "`btprof top --by %s -n 0` lists all.",
		                     ranking.entries, rows_kind_plural(report->arena, kind),
		                     ranking.rows.count, kind_names[kind]));
	ranking_release(&ranking);
	return ok;
}

bool report_add_rankings(struct report *report, struct err *err)
{
	static const enum kind kinds[] = {
	        KIND_TU,       KIND_HEADER,    KIND_TEMPLATE, KIND_INSTANTIATION,
	        KIND_FUNCTION, KIND_CONSTEVAL, KIND_PASS};
	struct opened_units opened_units = {0};
	bool ok = open_units(&opened_units, report, err);
	for (size_t i = 0; ok && i < COUNT_OF(kinds); i++) {
		progress_report(report->progress, "Reporting", 0.3 + 0.05 * (double)i);
		ok = add_ranking(report, &opened_units, kinds[i], err);
	}
	VEC_EACH(opened, &opened_units.opened)
		opened_unit_release(opened);
	VEC_RELEASE(&opened_units.opened);
	VEC_RELEASE(&opened_units.units);
	id_map_release(&opened_units.places);
	return ok;
}
