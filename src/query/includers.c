#include "query/includers.h"

#include "base/text.h"
#include "query/short_paths.h"
#include "store/entries.h"

#include <inttypes.h>

enum {
	CHAIN_MARK = 1 /* ends each line and each path */
};

static void count_includers(call_tree *all, const struct chosen_build *chosen,
                            const struct unit_facts *unit, int64_t name_id)
{
	stored_include_list includes = {0};
	store_list_includes(chosen->store, unit->id, &includes);
	VEC_EACH(edge, &includes) {
		if (edge->included_id != name_id)
			continue;
		const char *file = store_name(chosen->store, chosen->arena, edge->includer_id);
		struct call like = {.kind = text_equal(file, unit->source) ? KIND_TU : KIND_HEADER,
		                    .name = file,
		                    .file = file,
		                    .line = edge->line};
		call_tree_at(all, chosen->arena, like)->units++;
	}
	VEC_RELEASE(&includes);
}

void includers_add_all(call_tree *callers, const struct chosen_build *chosen, int64_t name_id,
                       size_t most_units)
{
	unit_facts_list units = {0};
	call_tree all = {0};
	store_units_including(chosen->store, chosen->arena, chosen->build->id, name_id, &units);
	for (size_t i = 0; i < units.count && i < most_units; i++)
		count_includers(&all, chosen, &units.items[i], name_id);
	VEC_EACH(row, &all) {
		struct call like = {
		        .kind = row->kind, .name = row->name, .file = row->file, .line = row->line};
		struct call *caller = call_tree_at(callers, chosen->arena, like);
		caller->units = max_i64(caller->units, row->units);
		caller->count = max_i64(caller->count, row->units);
	}
	MAP_RELEASE(&all);
	VEC_RELEASE(&units);
}

void includers_extend_chain(struct buf *chain, const char *path, int64_t line)
{
	buf_format(chain, "%" PRId64 "%c%s%c", line, CHAIN_MARK, path, CHAIN_MARK);
}

void includers_name_chains(call_tree *chains, struct arena *arena)
{
	static const char marks[] = {CHAIN_MARK, '\0'};
	text_list paths = {0};
	struct buf text = {0};
	for (int pass = 0; pass < 2; pass++) {
		VEC_EACH(chain, chains) {
			char *rest = arena_text(arena, chain->name);
			buf_truncate(&text, 0);
			for (const char *line, *path;
			     (line = strsep(&rest, marks)) && (path = strsep(&rest, marks));) {
				if (!pass)
					VEC_ADD(&paths, path);
				else
					buf_format(&text, *line == '0' ? "%s%s" : "%s%s:%s",
					           text.length ? " > " : "",
					           short_path(&paths, path), line);
			}
			chain->name = pass ? arena_text(arena, buf_text(&text)) : chain->name;
		}
		short_paths_prepare(&paths);
	}
	VEC_RELEASE(&paths);
	buf_release(&text);
}
