#include "report/parts.h"

#include "base/embed.h"
#include "base/path.h"
#include "base/text.h"
#include "query/caveats.h"
#include "view/advice.h"
#include "view/diff.h"
#include "view/rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

EMBED_FILE(page_html, "src/report/web/page.html");
EMBED_FILE(style_css, "src/report/web/style.css");
EMBED_FILE(data_js, "src/report/web/data.js");
EMBED_FILE(widgets_js, "src/report/web/widgets.js");
EMBED_FILE(chart_js, "src/report/web/chart.js");
EMBED_FILE(timeline_js, "src/report/web/timeline.js");
EMBED_FILE(flame_js, "src/report/web/flame.js");
EMBED_FILE(rankings_js, "src/report/web/rankings.js");
EMBED_FILE(views_js, "src/report/web/views.js");
EMBED_FILE(main_js, "src/report/web/main.js");

enum {
	SLOWEST_SHOWN = 10,
	DIFF_ROWS = 200,
	FAILURES_SHOWN = 5
};

/* The parts of the page that are text from the start, so that they show without scripts. */
struct opening {
	const char *title, *verdict;
	struct buf slowest;
};

struct page report_start_page(struct report *report)
{
	return (struct page){.format = FORMAT_JSON, .strings = &report->strings};
}

void report_end_page(struct report *report, struct page *page)
{
	page_finish(page);
	buf_format(&report->data, "%s,\n", page->out.data);
	page_release(page);
}

size_t report_bytes(const struct report *report)
{
	return report->data.length + report->strings.key_bytes * 5 / 4;
}

static void add_html(struct buf *out, const char *text)
{
	struct arena arena = {0};
	for (text = text_printable(&arena, text); *text; text++) {
		if (strchr("<>&\"'", *text))
			buf_format(out, "&#%d;", *text);
		else
			buf_add_char(out, *text);
	}
	arena_release(&arena);
}

/* Only `</` and `<!` mean anything inside a script element, and only a string can hold them. */
static void add_inside_script(struct buf *out, const char *json)
{
	for (size_t plain; json[plain = strcspn(json, "<")]; json += plain + 1) {
		buf_add(out, json, plain);
		buf_add_text(out,
		             json[plain + 1] && strchr("/!", json[plain + 1]) ? "\\u003c" : "<");
	}
	buf_add_text(out, json);
}

static const char *state_verdict(const struct report *report, const struct ranking *phases,
                                 const struct adviser *adviser)
{
	static const char *const activities[PHASE_COUNT] = {[PHASE_PARSE] = "parsing",
	                                                    [PHASE_INSTANTIATE] =
	                                                            "instantiating templates",
	                                                    [PHASE_OPTIMIZE] = "optimising",
	                                                    [PHASE_CODEGEN] = "generating code"};
	static const char *const remedies[ADVICE_KIND_COUNT] = {
	        "precompiled headers", "dropping one #include", "one extern template",
	        "a unity build",       "splitting one file",    "a better schedule"};
	struct arena *arena = report->arena;
	const struct advice *best = adviser->rows.items;
	const char *cause = "";
	if (!report->sums->units)
		return "This build compiled nothing.";
	for (int phase = PHASE_PARSE; phases->rows.count && phase < PHASE_OTHER; phase++)
		if (text_equal(phases->rows.items[0].name, phase_names[phase]))
			cause = arena_format(arena, ", with %.0f%% of the work going on %s",
			                     100 * phases->rows.items[0].share, activities[phase]);
	const char *length = report->build->wall_us >= 0
	                             ? format_time(arena, report->build->wall_us)
	                             : arena_format(arena, "%s of compiling",
	                                            format_time(arena, report->sums->work_us));
	if (!adviser->rows.count)
		return arena_format(arena, "This build took %s%s, and no change stands out.",
		                    length, cause);
	return arena_format(arena,
	                    "This build took %s%s; %s would save about %.0f%% of its %s time.",
	                    length, cause, remedies[best->kind], 100 * best->share,
	                    best->saves_only_wall ? "wall" : "CPU");
}

static void add_notes(struct report *report, struct page *page)
{
	struct caveat_subject subject = {report->store, report->arena, report->build, report->sums};
	text_list notes = {0};
	text_list names = {0};
	failure_list failures = {0};
	store_list_failures(report->store, report->arena, report->build->id, &failures);
	VEC_EACH(failure, &failures)
		VEC_ADD(&names, path_base(failure->name));
	if (names.count)
		page_line(page, STYLE_ALERT, "%s failed: %s.",
		          format_count(report->arena, (int64_t)names.count, "step"),
		          format_list(report->arena, &names, FAILURES_SHOWN));
	if (!report->sums->units)
		VEC_ADD(&notes, caveat_for_empty_kind(&subject, KIND_TU));
	caveats_about_detail(&subject, &notes);
	caveats_about_coverage(&subject, &notes);
	VEC_EACH(note, &notes)
		page_note(page, *note);
	VEC_RELEASE(&notes);
	VEC_RELEASE(&names);
	VEC_RELEASE(&failures);
}

static bool add_summary(struct report *report, const struct adviser *adviser,
                        struct opening *opening, struct err *err)
{
	const struct build *build = report->build;
	struct arena *arena = report->arena;
	struct page page = report_start_page(report);
	struct ranking phases = {0};
	struct ranking slowest = {0};
	struct table table = {0};
	bool ok = ranking_make(&phases, report->store, arena, build, report->sums->work_us,
	                       &(struct rank_query){.kind = KIND_PHASE}, err) &&
	          ranking_make(&slowest, report->store, arena, build, report->sums->work_us,
	                       &(struct rank_query){.kind = KIND_TU, .limit = SLOWEST_SHOWN}, err);
	opening->title = build->label                                     ? build->label
	                 : *path_base(build->root) && *build->root != '.' ? path_base(build->root)
	                                                                  : "Build";
	opening->verdict = state_verdict(report, &phases, adviser);
	VEC_EACH(row, &slowest.rows) {
		buf_add_text(&opening->slowest, "<li>");
		add_html(&opening->slowest, row->short_name);
		buf_format(&opening->slowest, " (%s)</li>",
		           format_time(arena, row->figures.total_us));
	}
	rows_add_build(&table, arena, build, report->sums);
	page_object(&page, "build", &table);
	table_release(&table);
	rows_add_ranking(&table, arena, &phases, &(struct rank_view){.kind = KIND_PHASE});
	page_table(&page, "phases", &table);
	page_field(&page, "when",
	           value_text(format_date(arena, build->is_import ? build->recorded_us
	                                                          : build->start_us)));
	page_field(&page, "max_rss_kb", value_if_known(report->sums->max_rss_kb));
	add_notes(report, &page);
	buf_add_text(&report->data, "\"summary\":");
	report_end_page(report, &page);
	table_release(&table);
	ranking_release(&phases);
	ranking_release(&slowest);
	return ok;
}

static void add_advice_and_diff(struct report *report, struct adviser *adviser)
{
	struct page page = report_start_page(report);
	advice_refs rows = {0};
	VEC_EACH(row, &adviser->rows)
		VEC_ADD(&rows, row);
	advice_view_add(&(struct advice_view){.page = &page, .adviser = adviser, .rows = &rows});
	VEC_EACH(note, &adviser->notes)
		page_note(&page, *note);
	buf_add_text(&report->data, "\"advice\":");
	report_end_page(report, &page);
	VEC_RELEASE(&rows);
	if (!report->diff)
		return;
	page = report_start_page(report);
	diff_view_add(&page, report->diff, DIFF_ROWS);
	buf_add_text(&report->data, "\"diff\":");
	report_end_page(report, &page);
}

static void add_data(struct report *report, struct buf *out)
{
	buf_add_text(&report->data, "\"left_out\":[");
	VEC_EACH(sentence, &report->left_out)
		buf_format(&report->data, "%s%" PRIu32,
		           sentence == report->left_out.items ? "" : ",",
		           intern_text(&report->strings, *sentence));
	buf_add_text(&report->data, "],\n\"strings\":[\"\"");
	VEC_EACH(string, &report->strings.keys) {
		struct arena arena = {0};
		buf_add_char(&report->data, ',');
		/* Only an edit has lines of its own. */
		text_add_json(&report->data, strchr(string->bytes, '\n')
		                                     ? string->bytes
		                                     : text_printable(&arena, string->bytes));
		arena_release(&arena);
	}
	buf_add_char(out, '{');
	add_inside_script(out, report->data.data);
	buf_add_text(out, "]}");
}

/* The page's source has a {{name}} for each part. */
static void fill_page(struct report *report, const struct opening *opening, struct buf *out)
{
	const char *const scripts[] = {data_js,  widgets_js,  chart_js, timeline_js,
	                               flame_js, rankings_js, views_js, main_js};
	const char *rest = page_html;
	for (const char *mark; (mark = strstr(rest, "{{")); rest = strstr(mark, "}}") + 2) {
		buf_add(out, rest, (size_t)(mark - rest));
		if (text_starts(mark, "{{title"))
			add_html(out, opening->title);
		else if (text_starts(mark, "{{verdict"))
			add_html(out, opening->verdict);
		else if (text_starts(mark, "{{slowest"))
			buf_add_text(out, buf_text(&opening->slowest));
		else if (text_starts(mark, "{{style"))
			buf_add_text(out, style_css);
		else if (text_starts(mark, "{{data"))
			add_data(report, out);
		for (size_t i = 0; text_starts(mark, "{{script") && i < COUNT_OF(scripts); i++)
			buf_add_text(out, scripts[i]);
	}
	buf_add_text(out, rest);
}

bool report_make(struct report *report, struct buf *page, struct err *err)
{
	struct adviser adviser;
	struct opening opening = {0};
	report->on_progress(report->watcher, 0);
	bool ok = advice_make(&adviser, report->store, report->arena, report->builds, report->build,
	                      err) &&
	          add_summary(report, &adviser, &opening, err);
	if (ok)
		add_advice_and_diff(report, &adviser);
	ok = ok && report_add_rankings(report, err) &&
	     report_add_steps(report, adviser.compiles.timeline, err);
	if (ok)
		fill_page(report, &opening, page);
	adviser_release(&adviser);
	buf_release(&opening.slowest);
	return ok;
}

void report_release(struct report *report)
{
	buf_release(&report->data);
	intern_release(&report->strings);
	VEC_RELEASE(&report->left_out);
}
