#include "query/includers.h"

#include "base/text.h"
#include "query/short_paths.h"
#include "store/entries.h"

#include <inttypes.h>

enum {
	CHAIN_MARK = 1 /* ends each line and each path */
};

struct header {
	struct drill *drill;
	call_tree includers;
	size_t units; /* that have been counted */
	int64_t last_unit_id;
};
typedef MAP(struct header) header_map;

/* Returns how many headers have now had their `most_units`. */
static size_t count_includers(header_map *headers, const struct chosen_build *chosen,
                              const struct unit_facts *unit, const stored_include_list *edges,
                              size_t most_units)
{
	struct arena scratch = {0};
	size_t filled = 0;
	VEC_EACH(edge, edges) {
		struct header *header = MAP_FIND_ID(headers, edge->included_id);
		if (header->last_unit_id != unit->id) {
			if (header->units == most_units)
				continue;
			header->last_unit_id = unit->id;
			filled += ++header->units == most_units;
		}
		const char *file = store_name(chosen->store, &scratch, edge->includer_id);
		struct call like = {.kind = text_equal(file, unit->source) ? KIND_TU : KIND_HEADER,
		                    .name = file,
		                    .file = file,
		                    .line = edge->line};
		call_tree_at(&header->includers, chosen->arena, like)->units++;
	}
	arena_release(&scratch);
	return filled;
}

static void join_callers(struct header *header, struct arena *arena)
{
	VEC_EACH(row, &header->includers) {
		struct call like = {
		        .kind = row->kind, .name = row->name, .file = row->file, .line = row->line};
		struct call *caller = call_tree_at(&header->drill->callers, arena, like);
		caller->units = max_i64(caller->units, row->units);
		caller->count = max_i64(caller->count, row->units);
	}
	MAP_RELEASE(&header->includers);
}

void includers_add_all(const drill_refs *drills, const struct chosen_build *chosen,
                       size_t most_units)
{
	header_map headers = {0};
	struct include_filter filter = {0};
	unit_facts_list units = {0};
	VEC_EACH(drill, drills) {
		int64_t name_id = (*drill)->entry.row.figures.name_id;
		if ((*drill)->entry.kind != KIND_HEADER || (*drill)->is_over_budget)
			continue;
		MAP_AT_ID(&headers, name_id)->drill = *drill;
		*id_map_at(&filter.files, name_id) = 1;
	}
	if (headers.count)
		store_units_of_build(chosen->store, chosen->arena, chosen->build->id, &units);
	VEC_SORT(&units, unit_facts_compare_times);
	for (size_t i = 0, filled = 0; i < units.count && filled < headers.count; i++) {
		store_filter_includes(chosen->store, units.items[i].id, &filter);
		filled += count_includers(&headers, chosen, &units.items[i], &filter.found,
		                          most_units);
	}
	VEC_EACH(header, &headers)
		join_callers(header, chosen->arena);
	MAP_RELEASE(&headers);
	include_filter_release(&filter);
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
