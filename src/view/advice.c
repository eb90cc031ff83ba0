#include "view/advice.h"

#include "advice/files.h"
#include "base/text.h"

#include <string.h>

enum {
	BROKEN_SHOWN = 5
};
#define USUAL_FOLDER "DIR"

static size_t rank_of(const struct advice_view *view, const struct advice *advice)
{
	return advice->action ? (size_t)(advice - view->adviser->rows.items) + 1 : 0;
}

static const char *joined(struct arena *arena, const text_list *lines, const char *separator)
{
	struct buf text = {0};
	VEC_EACH(line, lines)
		buf_format(&text, "%s%s", text.length ? separator : "", *line);
	const char *result = arena_text(arena, buf_text(&text));
	buf_release(&text);
	return result;
}

static bool needs_files(const struct advice *advice)
{
	return advice->kind == ADVICE_PCH || advice->kind == ADVICE_UNITY;
}

static const char *edit_of(const struct advice_view *view, const struct advice *advice)
{
	const struct compile_groups *compiles = &view->adviser->compiles;
	struct arena *arena = &view->page->arena;
	const char *folder = view->folder ? view->folder : USUAL_FOLDER;
	struct buf text = {0};
	if (!needs_files(advice))
		return joined(arena, &advice->edits, "\n");
	bool has_cmake =
	        compiles->groups.items[compiles->units.items[advice->savings.items[0].unit].group]
	                .target;
	if (!view->folder)
		buf_add_text(&text, "btprof advise --write " USUAL_FOLDER "\n");
	/* make expands a rule's prerequisites as it reads the rule. */
	bool changes_link = !has_cmake && advice->kind == ADVICE_UNITY;
	buf_format(&text, "%s, %s: add  ", has_cmake ? "CMakeLists.txt" : "Makefile",
	           changes_link ? "before the rule that links" : "at the end");
	advice_add_inclusion(&text, advice, folder, has_cmake);
	if (changes_link)
		buf_add_text(&text,
		             "\nMakefile: link $(UNITY_OBJECTS) in place of $(UNITY_REPLACED)");
	const char *edit = arena_text(arena, text.data);
	buf_release(&text);
	return edit;
}

static struct value value_if(bool is_known, int64_t number)
{
	return is_known ? value_integer(number) : value_text(NULL);
}

static void put_measurement(const struct advice_view *view, struct table *table,
                            const struct advice *advice)
{
	const struct measurement *result = &advice->measurement;
	bool is_known = result->state == VERIFIED;
	if (!view->is_verified)
		return;
	table_put(table, (struct column){"measured_us", "measured", COLUMN_TIME},
	          value_if(result->measured, result->measured_us));
	table_put(table, (struct column){"sample_predicted_us", NULL, COLUMN_TIME},
	          value_if(result->measured, result->sample_predicted_us));
	table_put(table, (struct column){"sample_measured_us", NULL, COLUMN_TIME},
	          value_if(result->measured, result->sample_measured_us));
	table_put(table, (struct column){"tried_tus", NULL, COLUMN_COUNT},
	          value_integer((int64_t)result->tried));
	table_put(table, (struct column){"broken_tus", "broke", COLUMN_COUNT},
	          value_if(is_known, (int64_t)result->broken.count));
	table_put(table, (struct column){"not_verified", NULL, COLUMN_PLAIN},
	          value_text(result->why_not));
}

static void put_row(const struct advice_view *view, struct table *table,
                    const struct advice *advice)
{
	struct arena *arena = &view->page->arena;
	bool is_unity = advice->kind == ADVICE_UNITY;
	table_put(table, (struct column){"rank", "#", COLUMN_COUNT},
	          value_integer((int64_t)rank_of(view, advice)));
	table_put(table, (struct column){"priority", "priority", COLUMN_PLAIN},
	          value_text(advice_priority(advice)));
	table_put(table, (struct column){"kind", "kind", COLUMN_PLAIN},
	          value_text(advice_kind_names[advice->kind]));
	table_put(table, (struct column){"name", NULL, COLUMN_PLAIN}, value_text(advice->name));
	table_put(table, (struct column){"predicted_us", NULL, COLUMN_TIME},
	          value_integer(advice->predicted_us));
	table_put(table, (struct column){"measure", NULL, COLUMN_PLAIN},
	          value_text(advice->saves_only_wall ? "wall" : "cpu"));
	table_put(table, (struct column){"share", "share", COLUMN_SHARE},
	          value_real(advice->share));
	table_put(table, (struct column){"predicted_wall_us", "wall", COLUMN_TIME},
	          value_if(advice->has_wall, advice->wall_us));
	table_put(table, (struct column){"predicted_cpu_us", "CPU", COLUMN_TIME},
	          value_integer(advice->cpu_us));
	put_measurement(view, table, advice);
	table_put(table, (struct column){"tus", NULL, COLUMN_COUNT},
	          value_integer((int64_t)advice->savings.count));
	table_put(table, (struct column){"alternative_to", NULL, COLUMN_COUNT},
	          value_if(advice->alternative_to, (int64_t)advice->alternative_to));
	table_put(table, (struct column){"file", NULL, COLUMN_PATH}, value_text(advice->file));
	table_put(table, (struct column){"line", NULL, COLUMN_COUNT},
	          value_if(advice->line, advice->line));
	table_put(table, (struct column){"rebuild_before_us", NULL, COLUMN_TIME},
	          value_if(is_unity, advice->rebuild_us[0]));
	table_put(table, (struct column){"rebuild_after_us", NULL, COLUMN_TIME},
	          value_if(is_unity, advice->rebuild_us[1]));
	table_put(table, (struct column){"action", NULL, COLUMN_PLAIN}, value_text(advice->action));
	table_put(table, (struct column){"evidence", NULL, COLUMN_PLAIN},
	          value_text(joined(arena, &advice->evidence, " ")));
	table_put(table, (struct column){"edit", NULL, COLUMN_PLAIN},
	          value_text(advice->action ? edit_of(view, advice) : NULL));
	table_put(table, (struct column){"basis", NULL, COLUMN_PLAIN},
	          value_text(basis_names[BASIS_PREDICTED]));
	table_put(table, (struct column){NULL, "about", COLUMN_NAME},
	          value_text(advice->name ? advice_path(view->adviser, advice->name) : NULL));
	table_end_row(table);
}

/* The lists that belong to rows, each with its row's rank. */
static void add_parts(const struct advice_view *view)
{
	struct table headers = {0};
	struct table batches = {0};
	struct table broken = {0};
	const struct compile_groups *compiles = &view->adviser->compiles;
	VEC_EACH(row, view->rows) {
		const struct advice *advice = *row;
		for (size_t i = 0; i < advice->precompiled.count; i++) {
			VEC_EACH(header, &advice->precompiled.items[i].headers) {
				table_put(&headers, (struct column){"group", NULL, COLUMN_COUNT},
				          value_integer((int64_t)i + 1));
				table_put(&headers, (struct column){"header", NULL, COLUMN_PLAIN},
				          value_text(*header));
				table_end_row(&headers);
			}
		}
		for (size_t i = 0; advice->kind == ADVICE_UNITY && i < advice->savings.count; i++) {
			const struct grouped_unit *unit =
			        &compiles->units.items[advice->savings.items[i].unit];
			table_put(&batches, (struct column){"batch", NULL, COLUMN_COUNT},
			          value_integer((int64_t)unit->batch));
			table_put(&batches, (struct column){"source", NULL, COLUMN_PATH},
			          value_text(unit->facts.source));
			table_end_row(&batches);
		}
		for (size_t i = 0; i < advice->measurement.broken.count; i++) {
			table_put(&broken, (struct column){"rank", NULL, COLUMN_COUNT},
			          value_integer((int64_t)rank_of(view, advice)));
			table_put(&broken, (struct column){"source", NULL, COLUMN_PATH},
			          value_text(advice->measurement.broken.items[i]));
			table_put(&broken, (struct column){"error", NULL, COLUMN_PLAIN},
			          value_text(advice->measurement.errors.items[i]));
			table_end_row(&broken);
		}
	}
	page_table(view->page, "pch_headers", &headers);
	page_table(view->page, "unity_batches", &batches);
	if (view->is_verified)
		page_table(view->page, "broken", &broken);
	table_release(&headers);
	table_release(&batches);
	table_release(&broken);
}

static void describe_measurement(const struct advice_view *view, const struct advice *advice)
{
	const struct measurement *result = &advice->measurement;
	struct arena *arena = &view->page->arena;
	if (result->measured)
		page_line(view->page, STYLE_PLAIN,
		          "Measured on %zu of %s: %s saved, where %s was predicted. %s makes %s "
		          "for the build, or %s.",
		          result->measured,
		          format_count(arena, (int64_t)advice->savings.count, "TU"),
		          format_time(arena, result->sample_measured_us),
		          format_time(arena, result->sample_predicted_us),
		          advice->kind == ADVICE_PCH ? "Net of building the header, that" : "That",
		          format_time(arena, result->measured_us),
		          format_share(arena, (double)result->measured_us /
		                                      (double)max_i64(view->adviser->cpu_us, 1)));
	if (result->why_not)
		page_line(view->page, STYLE_PLAIN, "%s measured: %s.",
		          result->tried ? "Not all were" : "Not", result->why_not);
	if (result->broken.count)
		page_line(view->page, STYLE_ALERT,
		          "%zu of the %s tried no longer compile%s:", result->broken.count,
		          format_count(arena,
		                       (int64_t)(result->tried +
		                                 (advice->kind == ADVICE_EXTERN_TEMPLATE)),
		                       "TU"),
		          result->broken.count == 1 ? "s" : "");
	for (size_t i = 0; i < result->broken.count && i < BROKEN_SHOWN; i++)
		page_line(view->page, STYLE_PLAIN, "  %s: %s",
		          advice_path(view->adviser, result->broken.items[i]),
		          advice_path(view->adviser, result->errors.items[i]));
	if (result->broken.count > BROKEN_SHOWN)
		page_line(view->page, STYLE_FAINT, "  `--format json` lists the other %zu.",
		          result->broken.count - BROKEN_SHOWN);
}

static void describe(const struct advice_view *view, const struct advice *advice)
{
	struct page *page = view->page;
	struct buf figure = {0};
	char *edit = arena_text(&page->arena, edit_of(view, advice));
	page_line(page, STYLE_BOLD, "%zu. %s", rank_of(view, advice), advice->action);
	page_line(page, STYLE_PLAIN, "%s%s", joined(&page->arena, &advice->evidence, " "),
	          advice->alternative_to
	                  ? arena_format(&page->arena,
	                                 " It overlaps with %zu: do not add the two savings.",
	                                 advice->alternative_to)
	                  : "");
	for (const char *line; (line = strsep(&edit, "\n"));)
		buf_format(&figure, "    %s\n", text_printable(&page->arena, line));
	page_figure(page, figure.data);
	describe_measurement(view, advice);
	page_gap(page);
	buf_release(&figure);
}

void advice_view_add(const struct advice_view *view)
{
	struct table table = {0};
	put_row(view, &table, &(struct advice){.kind = ADVICE_SCHEDULE});
	table_clear(&table);
	VEC_EACH(row, view->rows)
		put_row(view, &table, *row);
	if (view->rows->count)
		page_line(
		        view->page, STYLE_PLAIN, "Predicted savings, of %s of CPU%s:",
		        format_time(&view->page->arena, view->adviser->cpu_us),
		        view->adviser->compiles.timeline
		                ? arena_format(&view->page->arena, " and %s of wall time",
		                               format_time(&view->page->arena,
		                                           view->adviser->compiles.build->wall_us))
		                : "");
	page_gap(view->page);
	page_table(view->page, "rows", &table);
	page_gap(view->page);
	if (view->page->format == FORMAT_JSON && !view->page->strings)
		add_parts(view);
	VEC_EACH(row, view->rows)
		if (!view->page->strings)
			describe(view, *row);
	table_release(&table);
}
