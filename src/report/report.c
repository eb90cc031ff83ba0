#include "report/report.h"

#include "advice/kind.h"
#include "base/embed.h"
#include "base/format.h"
#include "base/path.h"
#include "base/text.h"
#include "report/parts.h"
#include "view/advice.h"
#include "view/diff.h"
#include "view/rows.h"
#include "view/summary.h"

#include <inttypes.h>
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
	DIFF_ROWS = 200
};

/* The parts of the page that are text from the start, so that they show without scripts. */
struct opening {
	const char *title, *verdict;
	struct buf slowest;
};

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
	struct arena *arena = report->arena;
	const struct advice *best = adviser->rows.items;
	const char *cause = "";
	if (!report->chosen->sums.units)
		return "This build compiled nothing.";
	for (int phase = PHASE_PARSE; phases->rows.count && phase < PHASE_OTHER; phase++)
		if (text_equal(phases->rows.items[0].name, phase_names[phase]))
			cause = arena_format(arena, ", with %.0f%% of the work going on %s",
			                     100 * phases->rows.items[0].share, activities[phase]);
	const char *length =
	        report->chosen->build->wall_us >= 0
	                ? format_time(arena, report->chosen->build->wall_us)
	                : arena_format(arena, "%s of compiling",
	                               format_time(arena, report->chosen->sums.work_us));
	if (!adviser->rows.count)
		return arena_format(arena, "This build took %s%s, and no change stands out.",
		                    length, cause);
	return arena_format(arena,
	                    "This build took %s%s; %s would save about %.0f%% of its %s time.",
	                    length, cause, best->kind->remedy, 100 * best->share,
	                    best->saves_only_wall ? "wall" : "CPU");
}

static void add_summary(struct report *report, const struct summary *summary,
                        const struct adviser *adviser, struct opening *opening)
{
	const struct build *build = report->chosen->build;
	const struct ranking *phases = &summary->rankings.items[0];
	struct arena *arena = report->arena;
	struct page page = report_start_page(report);
	opening->title = build->label                                     ? build->label
	                 : *path_base(build->root) && *build->root != '.' ? path_base(build->root)
	                                                                  : "Build";
	opening->verdict = state_verdict(report, phases, adviser);
	VEC_EACH(row, &summary->rankings.items[1].rows) {
		buf_add_text(&opening->slowest, "<li>");
		add_html(&opening->slowest, row->short_name);
		buf_format(&opening->slowest, " (%s)</li>",
		           format_time(arena, row->figures.total_us));
	}
	struct table table = rows_of_builds(arena, report->chosen, 1, false);
	page_object(&page, "build", &table);
	table = rows_of_ranking(arena, report->chosen->build, phases, SORT_TOTAL);
	page_table(&page, "phases", &table);
	page_field(&page, "when", value_text(format_date(arena, build->date_us)));
	page_field(&page, "max_rss_kb", value_if_known(report->chosen->sums.max_rss_kb));
	summary_view_name_failures(&page, &summary->failures);
	rows_add_warnings(&page, report->chosen);
	page_notes(&page, &summary->notes);
	buf_add_text(&report->data, "\"summary\":");
	report_end_page(report, &page);
}

static void add_advice_and_diff(struct report *report, struct adviser *adviser,
                                const struct diff *diff)
{
	struct page page = report_start_page(report);
	advice_refs rows = {0};
	advice_select(adviser, NULL, 0, false, &rows);
	advice_view_add(&(struct advice_view){.page = &page, .adviser = adviser, .rows = &rows});
	page_notes(&page, &adviser->notes);
	buf_add_text(&report->data, "\"advice\":");
	report_end_page(report, &page);
	VEC_RELEASE(&rows);
	if (!diff)
		return;
	page = report_start_page(report);
	diff_view_add(&page, diff, DIFF_ROWS);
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

bool report_make(const struct chosen_build *chosen, const struct diff *diff,
                 struct progress *progress, struct buf *html, struct err *err)
{
	struct report report = {.chosen = chosen, .arena = chosen->arena, .progress = progress};
	struct adviser adviser;
	struct summary summary = {0};
	struct opening opening = {0};
	progress_report(progress, "Reporting", 0);
	bool ok = advice_make(&adviser, chosen, err) &&
	          summary_make(&summary, chosen, SLOWEST_SHOWN, err);
	if (ok) {
		add_summary(&report, &summary, &adviser, &opening);
		add_advice_and_diff(&report, &adviser, diff);
	}
	ok = ok && report_add_rankings(&report, err) &&
	     report_add_steps(&report, adviser.compiles.timeline, err);
	if (ok)
		fill_page(&report, &opening, html);
	progress_end(progress);
	adviser_release(&adviser);
	summary_release(&summary);
	buf_release(&opening.slowest);
	buf_release(&report.data);
	intern_release(&report.strings);
	VEC_RELEASE(&report.left_out);
	return ok;
}
