#include "diff/side.h"

#include "base/text.h"
#include "query/short_paths.h"
#include "schedule/timeline.h"
#include "store/steps.h"
#include "toolchain/compile_flags.h"

#include <ctype.h>

/* Of the root and the build's folder, the longer goes first, since one is often inside the other.
 */
static const char *portable_path(struct arena *arena, const struct build *build, const char *text)
{
	bool folder_first = strlen(build->directory) > strlen(build->root);
	const char *places[] = {folder_first ? build->directory : build->root,
	                        folder_first ? build->root : build->directory};
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		size_t length = strlen(places[i]);
		const char *found = length > 1 ? strstr(text, places[i]) : NULL;
		if (found && (!found[length] || strchr("/=\"", found[length])) &&
		    !memchr(text, '/', (size_t)(found - text)))
			return arena_format(arena, "%.*s%s%s", (int)(found - text), text,
			                    places[i] == build->root ? "$ROOT" : "$BUILD",
			                    found + length);
	}
	return text;
}

/* `$_3`, `{lambda()#2}`, `(lambda at a.c:1:2)` and `TEST_41` all move when a line is added above.
 */
static const char *without_generated_parts(struct arena *arena, const char *name, bool is_loose)
{
	char *stable = arena_text(arena, name);
	char *out = stable;
	while (*name) {
		if (text_starts(name, " at ") && strchr(name, ')'))
			name = strchr(name, ')');
		*out++ = *name++;
		if (out[-1] == '#' ||
		    (out[-1] == '_' && (is_loose || (out > stable + 1 && out[-2] == '$'))))
			while (isdigit((unsigned char)*name))
				name++;
	}
	*out = '\0';
	return stable;
}

uint32_t diff_side_portable_id(struct diff_side *side, struct interner *shared, enum kind kind,
                               int64_t name_id, bool is_loose)
{
	int64_t *id = id_map_at(&side->portable_ids, (name_id * KIND_COUNT + kind) * 2 + is_loose);
	if (!*id) {
		const char *name = store_name(side->store, side->arena, name_id);
		*id = intern_text(
		        shared,
		        kind == KIND_TU || kind == KIND_HEADER
		                ? portable_path(side->arena, side->builds.items[0].build, name)
		                : without_generated_parts(side->arena, name, is_loose));
	}
	return (uint32_t)*id;
}

/* Each is worked out and kept once, however many units have it. */
static const char *portable_flag(struct diff_side *side, const char *word)
{
	const char **portable = MAP_AT_TEXT(&side->portable_words, word);
	if (!*portable)
		*portable = portable_path(side->arena, side->builds.items[0].build,
		                          arena_text(side->arena, word));
	return *portable;
}

static void read_flags(struct diff_side *side, struct side_unit *unit)
{
	text_list words = {0};
	struct arena scratch = {0};
	store_load_command(side->store, &scratch, unit->facts.step_id, &words);
	compile_flags_compared(&words, &unit->flags);
	VEC_EACH(flag, &unit->flags)
		*flag = portable_flag(side, *flag);
	arena_release(&scratch);
	VEC_RELEASE(&words);
}

static int compare_outputs(const void *left, const void *right)
{
	const struct unit_facts *a = left;
	const struct unit_facts *b = right;
	int order = strcmp(a->source, b->source);
	if (!order && a->output && b->output)
		order = strcmp(a->output, b->output);
	return order ? order : compare_i64(a->id, b->id);
}

static void add_build(struct diff_side *side, size_t index)
{
	const struct build *build = side->builds.items[index].build;
	unit_facts_list units = {0};
	int repeat = 0;
	store_units_of_build(side->store, side->arena, build->id, &units);
	/* A source that is compiled several times is told apart by the order of its outputs. */
	VEC_SORT(&units, compare_outputs);
	VEC_EACH(facts, &units) {
		repeat = facts > units.items && !strcmp(facts->source, facts[-1].source)
		                 ? repeat + 1
		                 : 0;
		const char *key = arena_format(side->arena, "%d %s", repeat,
		                               portable_path(side->arena, build, facts->source));
		struct side_unit *unit =
		        index ? MAP_FIND_TEXT(&side->units, key) : MAP_AT_TEXT(&side->units, key);
		bool is_usable = !facts->is_cached && !facts->has_failed;
		if (unit && !unit->key) {
			*unit = (struct side_unit){.facts = *facts, .key = key};
			read_flags(side, unit);
			side->unusable += !is_usable;
			unit->cpu_by_build =
			        arena_array(side->arena, side->builds.count, sizeof(int64_t));
			memset(unit->cpu_by_build, UNKNOWN, side->builds.count * sizeof(int64_t));
		}
		if (unit && is_usable)
			unit->cpu_by_build[index] =
			        facts->cpu_us >= 0 ? facts->cpu_us : facts->wall_us;
	}
	VEC_RELEASE(&units);
}

void diff_side_init(struct diff_side *side, struct store *store, struct arena *arena,
                    const struct build_choice *choice, bool with_repeats)
{
	struct build_filter repeats = choice->among;
	*side = (struct diff_side){.store = store,
	                           .arena = arena,
	                           .wall_us = UNKNOWN,
	                           .critical_us = UNKNOWN,
	                           .longest_critical = ""};
	VEC_ADD(&side->builds, chosen_build_of(store, arena, choice->build));
	repeats.label = choice->build->label;
	repeats.has_units = true;
	repeats.up_to_sequence = choice->build->sequence;
	repeats.skip = choice->build->units > 0;
	if (with_repeats && repeats.label)
		chosen_builds_select(store, arena, repeats, &side->builds);
}

static void load_timeline(struct diff_side *side)
{
	struct timeline timeline;
	struct err ignored;
	int64_t longest_us = 0;
	if (timeline_make(&timeline, side->store, side->arena, side->builds.items[0].build,
	                  &ignored)) {
		side->wall_us = timeline.occupancy.wall_us;
		side->critical_us = timeline.graph.critical_us;
	}
	VEC_EACH(link, &timeline.graph.critical_path) {
		if (link->node->step && link->node->wall_us > longest_us) {
			longest_us = link->node->wall_us;
			side->longest_critical =
			        short_path(&timeline.names, link->node->step->name);
		}
	}
	timeline_release(&timeline);
}

void diff_side_load(struct diff_side *side)
{
	load_timeline(side);
	for (size_t i = 0; i < side->builds.count; i++)
		add_build(side, i);
	VEC_EACH(unit, &side->units) {
		int64_t count = 0;
		for (size_t i = 0; i < side->builds.count; i++) {
			unit->cpu_us += (double)max_i64(unit->cpu_by_build[i], 0);
			count += unit->cpu_by_build[i] >= 0;
		}
		unit->cpu_us /= (double)max_i64(count, 1);
	}
}

void diff_side_release(struct diff_side *side)
{
	VEC_EACH(unit, &side->units)
		VEC_RELEASE(&unit->flags);
	MAP_RELEASE(&side->units);
	VEC_RELEASE(&side->builds);
	MAP_RELEASE(&side->portable_words);
	id_map_release(&side->portable_ids);
}
