#include "view/rows.h"

#include "base/text.h"

#include <inttypes.h>

const char *rows_kind_plural(struct arena *arena, enum kind kind)
{
	if (kind == KIND_CONSTEVAL)
		return "constant evaluations";
	if (kind == KIND_TU || kind == KIND_DIRECTORY)
		return kind == KIND_TU ? "TUs" : "directories";
	return arena_format(arena, "%s%s", kind_names[kind], kind == KIND_PASS ? "es" : "s");
}

static const char *heading_if(bool shown, const char *heading)
{
	return shown ? heading : NULL;
}

static void put_figures(struct table *table, struct arena *arena, const struct rank_row *row,
                        const struct rank_view *view, double bar)
{
	const struct total *f = &row->figures;
	bool full = !view->is_brief;
	bool per_unit =
	        view->kind == KIND_TU || view->kind == KIND_DIRECTORY || view->kind == KIND_LINK;
	bool is_lower_bound = ranking_count_is_lower_bound(f, view->kind);
	table_put(table, (struct column){"total_us", "total", COLUMN_TIME},
	          value_integer(f->total_us));
	table_put(table, (struct column){"self_us", heading_if(full, "self"), COLUMN_TIME},
	          value_integer(f->self_us));
	table_put(table, (struct column){"share", "share", COLUMN_SHARE}, value_real(row->share));
	if (view->sort == SORT_WALL_SHARE) {
		table_put(table, (struct column){"wall_share_us", "wall", COLUMN_TIME},
		          value_integer(f->wall_share_us));
		table_put(table, (struct column){"wall_share", "of wall", COLUMN_SHARE},
		          value_real(row->wall_share));
	}
	table_put(table, (struct column){NULL, "", COLUMN_BAR}, value_real(bar));
	table_put(table, (struct column){"count", heading_if(full, "count"), COLUMN_COUNT},
	          value_integer(f->count));
	if (is_lower_bound)
		table_show_as(table, arena_format(arena, "%" PRId64 "+", f->count));
	table_put(table, (struct column){"count_is_lower_bound", NULL, COLUMN_PLAIN},
	          value_boolean(is_lower_bound));
	table_put(table,
	          (struct column){"tus", heading_if(full && view->kind != KIND_LINK, "TUs"),
	                          COLUMN_COUNT},
	          value_integer(f->units));
	table_put(table, (struct column){"avg_us", heading_if(full, "avg"), COLUMN_TIME},
	          value_integer(min_i64(f->total_us / max_i64(f->count, 1), f->max_us)));
	table_put(table, (struct column){"max_us", heading_if(full, "max"), COLUMN_TIME},
	          value_integer(f->max_us));
	table_put(table,
	          (struct column){"cpu_us", heading_if(full && view->sort == SORT_CPU, "CPU"),
	                          COLUMN_TIME},
	          value_if_known(f->cpu_us));
	bool shows_memory = full && (view->sort == SORT_MEMORY || view->kind == KIND_TIMEVAR ||
	                             view->kind == KIND_TU || view->kind == KIND_LINK);
	const char *memory_heading = per_unit || view->kind == KIND_TIMEVAR ? "memory" : "TU peak";
	table_put(table,
	          (struct column){"memory_kb", heading_if(shows_memory, memory_heading),
	                          COLUMN_MEMORY},
	          value_if_known(f->memory_kb));
}

static void put_rank_row(struct table *table, struct arena *arena, const struct rank_row *row,
                         const struct rank_view *view, double bar, bool is_first)
{
	/* Data has the name first, and people see it last, where it can be long. */
	table_put(table, (struct column){"kind", heading_if(view->is_brief, "kind"), COLUMN_PLAIN},
	          value_text(kind_names[view->kind]));
	table_show_as(table, is_first ? view->title : "");
	table_put(table, (struct column){"name", NULL, COLUMN_PLAIN}, value_text(row->name));
	put_figures(table, arena, row, view, bar);
	table_put(table, (struct column){"basis", NULL, COLUMN_PLAIN},
	          value_text(basis_names[row->figures.basis]));
	bool is_path = ranking_is_of_paths(view->kind) && !view->is_brief;
	table_put(table,
	          (struct column){NULL,
	                          view->is_brief          ? "name"
	                          : view->kind == KIND_TU ? "TU"
	                                                  : kind_names[view->kind],
	                          is_path ? COLUMN_PATH : COLUMN_NAME},
	          value_text(row->short_name));
	table_end_row(table);
}

void rows_add_ranking(struct table *table, struct arena *arena, const struct ranking *ranking,
                      const struct rank_view *view)
{
	if (!table->columns.count) {
		put_rank_row(table, arena, &(struct rank_row){0}, view, 0, false);
		table_clear(table);
	}
	VEC_EACH(row, &ranking->rows) {
		/* Brief views share a table, and so a scale. */
		double longest = (double)max_i64(
		        ranking_key(&ranking->rows.items[0].figures, view->sort), 1);
		double bar = view->is_brief
		                     ? row->share
		                     : (double)ranking_key(&row->figures, view->sort) / longest;
		put_rank_row(table, arena, row, view, bar, row == ranking->rows.items);
	}
}

void rows_add_build(struct table *table, struct arena *arena, const struct build *build,
                    const struct build_sums *sums)
{
	table_put(table, (struct column){"id", "id", COLUMN_COUNT}, value_integer(build->id));
	table_put(table, (struct column){"uuid", NULL, COLUMN_PLAIN}, value_text(build->uuid));
	table_put(table, (struct column){"start_us", "when", COLUMN_DATE},
	          value_if_known(build->start_us));
	if (build->is_import)
		table_show_as(table, format_date(arena, build->recorded_us));
	table_put(table, (struct column){"wall_us", "wall", COLUMN_TIME},
	          value_if_known(build->wall_us));
	table_put(table, (struct column){"cpu_us", "CPU", COLUMN_TIME},
	          value_if_known(sums->cpu_us));
	table_put(table, (struct column){NULL, NULL, COLUMN_BAR},
	          value_real((double)(sums->cpu_us >= 0 ? sums->cpu_us : sums->work_us)));
	table_put(table, (struct column){"work_us", NULL, COLUMN_TIME},
	          value_integer(sums->work_us));
	table_put(table, (struct column){"invocations", NULL, COLUMN_COUNT},
	          value_integer(sums->steps));
	table_put(table, (struct column){"tus", "TUs", COLUMN_COUNT}, value_integer(sums->units));
	table_put(table, (struct column){"failed", "failed", COLUMN_COUNT},
	          value_integer(sums->failures));
	table_put(table, (struct column){"jobs", NULL, COLUMN_COUNT}, value_if_known(build->jobs));
	table_put(table, (struct column){"label", "label", COLUMN_PLAIN}, value_text(build->label));
	table_put(table, (struct column){"root", "root", COLUMN_PATH}, value_text(build->root));
	table_put(table, (struct column){"directory", NULL, COLUMN_PATH},
	          value_text(build->directory));
	table_put(table, (struct column){"command", "command", COLUMN_PLAIN},
	          value_text(build->command));
	table_put(table, (struct column){"compilers", NULL, COLUMN_PLAIN},
	          value_text(sums->compilers));
	table_put(table, (struct column){"git_commit", NULL, COLUMN_PLAIN},
	          value_text(build->git_commit));
	table_put(table, (struct column){"host", NULL, COLUMN_PLAIN}, value_text(build->host));
	table_put(table, (struct column){"cores", NULL, COLUMN_COUNT},
	          value_if_known(build->cores));
	table_put(table, (struct column){"memory_kb", NULL, COLUMN_MEMORY},
	          value_if_known(build->memory_kb));
	table_put(table, (struct column){"basis", NULL, COLUMN_PLAIN},
	          value_text(basis_names[BASIS_MEASURED]));
	table_end_row(table);
}

void rows_draw_trend(struct table *table)
{
	VEC_EACH(column, &table->columns) {
		size_t first = (size_t)(column - table->columns.items);
		double longest = 1;
		if (column->type != COLUMN_BAR)
			continue;
		column->heading = "trend";
		for (size_t i = first; i < table->cells.count; i += table->columns.count)
			longest = table->cells.items[i].value.real > longest
			                  ? table->cells.items[i].value.real
			                  : longest;
		for (size_t i = first; i < table->cells.count; i += table->columns.count)
			table->cells.items[i].value.real /= longest;
	}
}

void rows_introduce_build(struct page *page, const struct build *build,
                          const struct build_sums *sums)
{
	struct arena *arena = &page->arena;
	struct table table = {0};
	rows_add_build(&table, arena, build, sums);
	page_object(page, "build", &table);
	table_release(&table);
	const char *start = arena_format(
	        arena, "Build %" PRId64 "%s, %s: ", build->id,
	        build->label ? arena_format(arena, " (%s)", build->label) : "",
	        format_date(arena, build->is_import ? build->recorded_us : build->start_us));
	page_title(page, arena_format(arena, "%s%s", start, build->command));
}

void rows_take_result(struct table *table, struct sql_result *result)
{
	VEC_EACH(name, &result->columns)
		VEC_ADD(&table->columns, (struct column){*name, *name, COLUMN_PLAIN});
	VEC_EACH(value, &result->values)
		VEC_ADD(&table->cells, (struct cell){.value = *value});
	VEC_RELEASE(&result->columns);
	VEC_RELEASE(&result->values);
	*result = (struct sql_result){0};
}
