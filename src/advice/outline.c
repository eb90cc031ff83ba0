/* Function bodies in a header, whose work every unit that reads or calls them repeats. */
#include "advice/line_tally.h"

#include "base/format.h"
#include "base/path.h"
#include "base/text.h"

#include <math.h>

enum {
	BODIES_LISTED = 6
};
/* Of the header's saving. A cheaper body may as well stay where callers can inline it. */
#define LISTED_PART 0.9
/* Of its one reader, for a header to be worth splitting for the sake of rebuilds. */
#define LEAST_PART_OF_UNIT 0.3

struct outline_state {
	line_tally lines;
};

struct moved_body {
	const struct function_body *body;
	double us, most_us; /* in all units, and in one */
};

struct moved_bodies {
	VEC(struct moved_body) list;
	MAP(struct saving) units;
};

/* Work that a line of another file needs too would only move there. Two lines of this one share it.
 */
static void observe(void *context, struct adviser *adviser, const struct unit_work *work)
{
	struct outline_state *state = context;
	const struct causes *causes = &work->charged->stored.causes;
	int64_t source_id = adviser->compiles.units.items[work->unit].facts.source_id;
	VEC_EACH(charge, &causes->charges) {
		struct place place = charged_unit_payer(work->charged, charge);
		struct place sharer = causes_place_of(causes, charge->shared_with);
		if (!place.line || charged_unit_name_id(work->charged, place.file) == source_id ||
		    (sharer.line && sharer.file != place.file))
			continue;
		line_tally_add(&state->lines, work, place, charge->time_us / (sharer.line ? 2 : 1));
		if (sharer.line)
			line_tally_add(&state->lines, work, sharer, charge->time_us / 2);
	}
}

static void find_bodies(struct moved_bodies *moved, const struct source_code *code,
                        const struct tallied_line *lines, size_t count)
{
	struct id_map in_unit_us = {0}; /* of the body at hand */
	for (const struct tallied_line *line = lines; line < lines + count; line++) {
		const struct function_body *body = source_code_body_at(code, line->line);
		if (!body || body->is_template || body->must_be_seen)
			continue;
		if (!moved->list.count || moved->list.items[moved->list.count - 1].body != body) {
			VEC_ADD(&moved->list, (struct moved_body){.body = body});
			id_map_release(&in_unit_us);
		}
		struct moved_body *last = &moved->list.items[moved->list.count - 1];
		last->us += line->us;
		VEC_EACH(unit, &line->units) {
			struct saving *sum = MAP_AT_ID(&moved->units, (int64_t)unit->unit + 1);
			*sum = (struct saving){unit->unit, sum->us + unit->us};
			last->most_us =
			        fmax(last->most_us,
			             (double)(*id_map_at(&in_unit_us, (int64_t)unit->unit + 1) +=
			                      (int64_t)unit->us));
		}
	}
	id_map_release(&in_unit_us);
}

static int compare_bodies(const void *left, const void *right)
{
	const struct moved_body *a = left;
	const struct moved_body *b = right;
	return (a->us < b->us) - (a->us > b->us);
}

/* The source that it is named for, as a.h and a-inl.h are for a.cpp; or NULL. */
static const struct map_file *find_companion(const struct include_map *map,
                                             const struct map_file *header)
{
	const struct map_file *found = NULL;
	VEC_EACH(file, &map->files) {
		size_t length = strcspn(path_base(file->path), ".");
		if (!file->is_own || !language_is_c_source(file->path) ||
		    strncmp(path_base(file->path), path_base(header->path), length) != 0)
			continue;
		const char *rest = path_base(header->path) + length;
		if (*rest == '.' ||
		    (!found && *rest &&
		     (text_starts(rest + 1, "inl") || text_starts(rest + 1, "impl"))))
			found = file;
	}
	return found;
}

static void describe(struct adviser *adviser, struct advice *advice,
                     const struct moved_bodies *moved, const char *destination)
{
	struct arena *arena = adviser->compiles.arena;
	const char *shown = advice_path(adviser, advice->file);
	double all_us = 0;
	size_t count = 0;
	VEC_EACH(each, &moved->list)
		all_us += each->us;
	for (double us = 0; count < moved->list.count && us < LISTED_PART * all_us;)
		us += moved->list.items[count++].us;
	advice->line = moved->list.items[0].body->first_line;
	advice->action =
	        arena_format(arena, "Move the bodies of %s from %s to %s",
	                     format_count(arena, (int64_t)count, "function"), shown, destination);
	adviser_say(adviser, &advice->evidence,
	            "%s spend%s %s on its inline functions and on what they instantiate, the back "
	            "end included; %s nine tenths of that.",
	            format_count(arena, (int64_t)moved->units.count, "TU"),
	            moved->units.count == 1 ? "s" : "", format_time(arena, (int64_t)all_us),
	            count == 1 ? "this one has at least" : "these have");
	VEC_ADD(&advice->evidence, "Once moved, they can be inlined only with LTO.");
	for (size_t i = 0; i < count && i < BODIES_LISTED; i++) {
		const struct function_body *body = moved->list.items[i].body;
		adviser_say(adviser, &advice->edits,
		            "%s:%u: leave only the declaration of %.*s, without `inline`%s  (%s)",
		            shown, body->first_line, (int)body->name_length, body->name,
		            body->is_member ? "" : " or `static`",
		            format_time(arena, (int64_t)moved->list.items[i].us));
	}
	if (count > BODIES_LISTED)
		adviser_say(adviser, &advice->edits, "and %zu more: btprof annotate %s",
		            count - BODIES_LISTED, text_shell_word(arena, shown));
}

static void advise(struct adviser *adviser, const struct map_file *header,
                   struct moved_bodies *moved)
{
	struct include_plan *plan = &adviser->includes.plan;
	const struct map_file *companion = find_companion(&plan->map, header);
	const struct saving *first = moved->units.items;
	struct advice advice = {.name = header->path,
	                        .file = header->path,
	                        .saves_only_rebuilds = moved->units.count == 1};
	if (advice.saves_only_rebuilds &&
	    (companion ||
	     first->us < LEAST_PART_OF_UNIT *
	                         (double)adviser->compiles.units.items[first->unit].cpu_us))
		return;
	VEC_EACH(unit, &moved->units)
		VEC_ADD(&advice.savings, *unit);
	/* Some source still compiles each body, and a new one parses the header too. */
	VEC_EACH(each, &moved->list)
		advice.one_off_us += advice.saves_only_rebuilds ? 0 : each->most_us;
	advice.one_off_us +=
	        companion
	                ? 0
	                : include_plan_weight_us(plan, (uint32_t)(header - plan->map.files.items));
	intern_bytes(&advice.files, &header->id, sizeof(header->id));
	VEC_SORT(&moved->list, compare_bodies);
	describe(adviser, &advice, moved,
	         companion ? advice_path(adviser, companion->path) : "a new source file");
	adviser_add(adviser, &advice);
}

static void conclude(void *context, struct adviser *adviser)
{
	line_tally *lines = &((struct outline_state *)context)->lines;
	line_tally_sort(lines);
	for (size_t first = 0, end = 0; first < lines->count; first = end) {
		const struct map_file *header =
		        build_includes_text_of(&adviser->includes, lines->items[first].file_id);
		struct moved_bodies moved = {0};
		struct source_code code;
		double us = 0;
		while (end < lines->count &&
		       lines->items[end].file_id == lines->items[first].file_id)
			us += lines->items[end++].us;
		if (!header || language_is_c_source(header->path) ||
		    us < adviser_least_saving(adviser))
			continue;
		source_code_read(&code, header->text);
		find_bodies(&moved, &code, lines->items + first, end - first);
		if (moved.list.items && moved.units.items)
			advise(adviser, header, &moved);
		VEC_RELEASE(&moved.list);
		MAP_RELEASE(&moved.units);
		source_code_release(&code);
	}
	line_tally_release(lines);
}

const struct advice_kind outline_advice = {.name = "outline",
                                           .remedy = "moving functions out of a header",
                                           .changes_source = true,
                                           .state_size = sizeof(struct outline_state),
                                           .observe = observe,
                                           .conclude = conclude};
