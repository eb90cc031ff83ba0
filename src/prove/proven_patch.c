#include "prove/proven_patch.h"

static struct patch_row row_of_line(const struct patch_plan *plan, const struct map_line *line)
{
	return (struct patch_row){
	        line->is_added ? ROW_ADD_INCLUDE : ROW_DROP_INCLUDE,
	        plan->includes->map.files.items[line->from].path,
	        arena_format(plan->includes->arena, "#include %s", line->spelling), line->number,
	        .why = line->why};
}

static void add_extern_rows(const struct patch_plan *plan, const struct extern_edit *edit,
                            patch_row_list *rows)
{
	edit_list edits = {0};
	extern_edit_add(edit, &plan->includes->map, plan->includes->arena, &edits);
	VEC_EACH(each, &edits)
		if (each == edits.items || !edit->why)
			VEC_ADD(rows, (struct patch_row){each == edits.items ? ROW_EXTERN_TEMPLATE
			                                                     : ROW_INSTANTIATION,
			                                 each->file->path, each->added, each->line,
			                                 .why = edit->why});
	VEC_RELEASE(&edits);
}

static int compare_rows(const void *left, const void *right)
{
	const struct patch_row *a = left;
	const struct patch_row *b = right;
	return a->predicted_us != b->predicted_us ? compare_i64(b->predicted_us, a->predicted_us)
	       : strcmp(a->file, b->file)         ? strcmp(a->file, b->file)
	                                          : compare_i64(a->line, b->line);
}

/* What each row would lose in each unit, were it alone put back. */
struct weights {
	VEC(double *) by_row; /* NULL for a row that saves nothing itself */
	double *sums_us;      /* by unit */
};

static void weigh(struct weights *weights, double *by_unit_us, size_t units)
{
	VEC_ADD(&weights->by_row, by_unit_us);
	for (size_t i = 0; by_unit_us && i < units; i++)
		weights->sums_us[i] += by_unit_us[i];
}

static void add_rows(struct proven_patch *patch, struct patch_plan *plan, struct weights *weights,
                     double *predicted_us)
{
	struct include_map *map = &plan->includes->map;
	size_t units = map->units.count;
	for (uint32_t i = 0; i < map->lines.count; i++) {
		if (!map_line_is_edit(&map->lines.items[i]))
			continue;
		double *by_unit_us =
		        map->lines.items[i].is_added ? NULL : mem_alloc(units, sizeof(double));
		if (by_unit_us)
			cuts_loss_us(map, &(index_list){&i, 1, 0}, by_unit_us);
		VEC_ADD(&patch->rows, row_of_line(plan, &map->lines.items[i]));
		weigh(weights, by_unit_us, units);
	}
	VEC_EACH(edit, &plan->externs) {
		if (!edit->is_planned || edit->is_deferred)
			continue;
		add_extern_rows(plan, edit, &patch->rows);
		weigh(weights,
		      memcpy(mem_alloc(units, sizeof(double)), edit->savings_us,
		             units * sizeof(double)),
		      units);
		weigh(weights, NULL, units);
		for (size_t i = 0; i < units; i++)
			predicted_us[i] += edit->savings_us[i];
	}
}

void proven_patch_make(struct proven_patch *patch, struct patch_plan *plan)
{
	const struct include_map *map = &plan->includes->map;
	struct weights weights = {.sums_us = mem_alloc(map->units.count, sizeof(double))};
	double *predicted_us = mem_alloc(map->units.count, sizeof(*predicted_us));
	*patch = (struct proven_patch){0};
	patch_plan_edits(plan, &patch->edits);
	add_rows(patch, plan, &weights, predicted_us);
	for (size_t unit = 0; unit < map->units.count; unit++) {
		if (!patch_plan_signature(plan, &patch->edits, unit))
			continue;
		int64_t measured_us = plan->units.items[unit].proof.saved_us;
		predicted_us[unit] += cuts_saving_in(map, &map->units.items[unit]);
		patch->units++;
		patch->predicted_us += (int64_t)predicted_us[unit];
		patch->measured_us += measured_us;
		for (size_t row = 0; weights.sums_us[unit] > 0 && row < weights.by_row.count;
		     row++) {
			double part = weights.by_row.items[row] ? weights.by_row.items[row][unit] /
			                                                  weights.sums_us[unit]
			                                        : 0;
			patch->rows.items[row].predicted_us += (int64_t)(part * predicted_us[unit]);
			patch->rows.items[row].measured_us += (int64_t)(part * (double)measured_us);
		}
	}
	VEC_SORT(&patch->rows, compare_rows);
	VEC_EACH(row, &weights.by_row)
		free(*row);
	VEC_RELEASE(&weights.by_row);
	free(weights.sums_us);
	free(predicted_us);
}

void proven_patch_list_refused(const struct patch_plan *plan, const double *hoped_us, size_t count,
                               patch_row_list *rows)
{
	const struct include_map *map = &plan->includes->map;
	for (size_t i = 0; i < count; i++) {
		if (!map->lines.items[i].why || map->lines.items[i].is_planned)
			continue;
		VEC_ADD(rows, row_of_line(plan, &map->lines.items[i]));
		rows->items[rows->count - 1].predicted_us = (int64_t)hoped_us[i];
	}
	VEC_EACH(edit, &plan->externs) {
		if (!edit->why)
			continue;
		add_extern_rows(plan, edit, rows);
		for (size_t i = 0; i < map->units.count; i++)
			rows->items[rows->count - 1].predicted_us += (int64_t)edit->savings_us[i];
	}
	VEC_SORT(rows, compare_rows);
}

void proven_patch_release(struct proven_patch *patch)
{
	VEC_RELEASE(&patch->edits);
	VEC_RELEASE(&patch->rows);
}
