#include "prove/patch_plan.h"

#include "base/hash.h"

static bool is_in_force(const struct extern_edit *edit)
{
	return edit->is_planned && !edit->is_deferred;
}

void extern_edit_add(const struct extern_edit *edit, const struct include_map *map,
                     struct arena *arena, edit_list *edits)
{
	edits_of_extern(edits, &map->files.items[edit->header],
	                &map->files.items[map->units.items[edit->keeper].source],
	                edit->instantiation, arena);
}

bool extern_edit_affects(const struct extern_edit *edit, const struct include_map *map, size_t unit)
{
	const struct map_unit *reader = &map->units.items[unit];
	return is_in_force(edit) &&
	       (map_unit_has(reader, reader->has, edit->header) ||
	        map_unit_has(reader, reader->has, map->units.items[edit->keeper].source));
}

void patch_plan_edits(const struct patch_plan *plan, edit_list *edits)
{
	edits->count = 0;
	edits_of_includes(edits, &plan->includes->map, plan->includes->arena);
	VEC_EACH(edit, &plan->externs)
		if (is_in_force(edit))
			extern_edit_add(edit, &plan->includes->map, plan->includes->arena, edits);
	edits_sort(edits);
}

uint64_t patch_plan_signature(const struct patch_plan *plan, const edit_list *edits, size_t unit)
{
	const struct include_map *map = &plan->includes->map;
	const struct map_unit *reader = &map->units.items[unit];
	uint64_t signature = 0;
	VEC_EACH(edit, edits) {
		uint32_t file = (uint32_t)(edit->file - map->files.items);
		if (!map_unit_has(reader, reader->has, file))
			continue;
		const uint64_t key[] = {signature, file, edit->line,
		                        edit->added ? hash_text(edit->added) : 0};
		signature = hash_bytes(key, sizeof(key));
	}
	return signature;
}

void patch_plan_release(struct patch_plan *plan)
{
	VEC_EACH(edit, &plan->externs)
		intern_release(&edit->provided);
	VEC_EACH(tree, &plan->trees)
		edited_tree_release(tree);
	build_symbols_release(&plan->symbols);
	VEC_RELEASE(&plan->units);
	VEC_RELEASE(&plan->externs);
	VEC_RELEASE(&plan->trees);
}

void unit_check_open(struct unit_check *check, struct patch_plan *plan, size_t unit, size_t slot)
{
	const struct proof_unit *facts = &plan->units.items[unit];
	*check = (struct unit_check){plan, unit, &plan->trees.items[slot + 1], facts->compile,
	                             .equivalence = {.compiler = &plan->compiler,
	                                             .family = facts->family,
	                                             .root = plan->root,
	                                             .changed = facts->compile,
	                                             .originals = &check->original,
	                                             .original_count = 1,
	                                             .compares_text = true}};
	/* Both sides go through links, so that they differ in the edits alone. */
	check->original.tree = &plan->trees.items[0].links;
	check->equivalence.changed.tree = &check->tree->links;
}

static bool is_served(const struct unit_check *check, const struct extern_edit *edit)
{
	const struct built_object *objects = check->plan->symbols.objects.items;
	const id_list *mine = &objects[check->unit].links;
	const id_list *its = &objects[edit->keeper].links;
	bool *companions = build_symbols_companions(&check->plan->symbols, check->unit);
	bool is_there = companions[edit->keeper];
	free(companions);
	return is_there && (!edit->has_hidden ||
	                    (mine->count == its->count &&
	                     (!mine->count || !memcmp(mine->items, its->items,
	                                              mine->count * sizeof(*mine->items)))));
}

struct fault unit_check_update(struct unit_check *check)
{
	const struct patch_plan *plan = check->plan;
	const struct include_map *map = &plan->includes->map;
	struct object_rules *rules = &check->equivalence.rules;
	edit_list edits = {0};
	struct err err;
	intern_release(&check->provided);
	*rules = (struct object_rules){.undefined = build_symbols_undefined(&plan->symbols),
	                               .provided = &check->provided};
	VEC_EACH(edit, &plan->externs) {
		if (!extern_edit_affects(edit, map, check->unit))
			continue;
		rules->may_grow |= edit->keeper == check->unit;
		for (size_t i = is_served(check, edit) ? intern_count(&edit->provided) : 0; i; i--)
			intern_text(&check->provided, intern_key(&edit->provided, (uint32_t)i));
	}
	rules->external = rules->may_grow ? &plan->symbols.external : NULL;
	patch_plan_edits(plan, &edits);
	check->signature = patch_plan_signature(plan, &edits, check->unit);
	edited_tree_announce(&edits, &check->equivalence);
	bool ok = edited_tree_write(check->tree, &edits, &err);
	VEC_RELEASE(&edits);
	return (struct fault){ok ? FAULT_NONE : FAULT_SETUP,
	                      .why = ok ? NULL : arena_text(plan->includes->arena, err.text)};
}

/* The machine's speed differs from run to run. But with LTO, the race had work that the build left
 * to the link. */
int64_t unit_check_saving_us(const struct unit_check *check)
{
	const struct equivalence *race = &check->equivalence;
	int64_t saved_us = race->original_us - race->changed_us;
	return race->changed.flags->has_lto
	               ? saved_us
	               : (int64_t)(share_of(saved_us, race->original_us) *
	                           check->plan->includes->map.units.items[check->unit].cpu_us);
}

void unit_check_close(struct unit_check *check)
{
	struct err ignored;
	edited_tree_write(check->tree, &(edit_list){0}, &ignored);
	equivalence_release(&check->equivalence);
	intern_release(&check->provided);
}
