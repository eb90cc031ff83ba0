/* Chooses each group's precompiled headers greedily, by the parsing that each would add to the set.
 */
#include "advice/advisers.h"

#include "advice/pch.h"
#include "base/format.h"
#include "base/path.h"
#include "base/text.h"
#include "profile/source_layout.h"
#include "query/scope.h"
#include "query/short_paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	MOST_HEADERS = 32,
	HEADERS_NAMED = 6
};
/* The least share of a group's TUs that must use a header. Else a rare one that includes much would
 * be picked. */
#define LEAST_USE 0.1
/* The same for the project's own headers, since an edit to one then rebuilds the whole group. */
#define LEAST_PROJECT_USE 0.5
#define LEAST_GAIN 0.003
/* An instantiation that this many of a header's users have is taken to come from that header. */
#define LEAST_CO_OCCURRENCE 0.75

/* A file in the include graphs of the group. */
struct header {
	int64_t name_id;
	const char *path;
	double self_us;
	int64_t units;
	size_t leads; /* how many sources include it before anything else */
	VEC(uint32_t) includes;
	uint32_t includer; /* index + 1 of a file of the project's that includes it */
	int64_t line;
	uint32_t visit;
	bool is_project, is_volatile, is_in_source, sets_features, is_covered, is_chosen;
};

struct timed {
	int64_t key; /* a header's index, or an instantiation's name */
	double us;
};

struct user {
	size_t unit;
	VEC(struct timed) headers;
	MAP(struct timed) deferred;
	struct id_map includes; /* of the candidates, by index + 1 */
};

struct pch_state {
	struct advice advice;
	precompiled_list precompiled;
	MAP(struct source_layout) layouts; /* by name id */
	MAP(size_t) costliest;             /* group, by target and language */
	size_t group;
	bool has_pch;
	MAP(struct header) headers; /* by name id */
	struct id_map known_edges;
	VEC(struct user) users;
	uint32_t visits;
	VEC(uint32_t) closure;
	/* Of the groups that get one. */
	size_t units;
	double parsing_us, loading_us;
	text_list left_out;
};

static uint32_t place_of(struct pch_state *state, struct adviser *adviser, int64_t name_id)
{
	struct header *header = MAP_AT_ID(&state->headers, name_id);
	if (state->headers.is_new) {
		header->name_id = name_id;
		header->path = adviser_name(adviser, name_id);
		header->is_project = own_files_has(adviser->compiles.build->root, header->path);
		header->is_volatile = intern_find_text(&adviser->volatile_files, header->path);
	}
	return (uint32_t)(header - state->headers.items);
}

/* Lists the files that `start` would add to the set. */
static void find_closure(struct pch_state *state, uint32_t start)
{
	state->closure.count = 0;
	state->headers.items[start].visit = ++state->visits;
	VEC_ADD(&state->closure, start);
	for (size_t next = 0; next < state->closure.count; next++) {
		VEC_EACH(included, &state->headers.items[state->closure.items[next]].includes) {
			struct header *header = &state->headers.items[*included];
			if (header->visit != state->visits && !header->is_covered)
				VEC_ADD(&state->closure, *included);
			header->visit = state->visits;
		}
	}
}

static double parse_once_us(const struct header *header)
{
	return header->self_us / (double)max_i64(header->units, 1);
}

/* All zeroes unless it is the project's. */
static const struct source_layout *layout_of(struct pch_state *state, struct adviser *adviser,
                                             const struct header *header)
{
	struct source_layout *layout = MAP_AT_ID(&state->layouts, header->name_id);
	if (state->layouts.is_new && header->is_project) {
		struct arena scratch = {0};
		const char *text = compile_groups_read(&adviser->compiles, &scratch, header->path);
		*layout = source_layout_of(adviser->compiles.arena, text ? text : "");
		arena_release(&scratch);
	}
	return layout;
}

static bool is_candidate(struct pch_state *state, struct adviser *adviser,
                         const struct header *header)
{
	double use = (double)header->units / (double)state->users.count;
	if (!header->includer || header->units < 2 ||
	    use < (header->is_project ? LEAST_PROJECT_USE : LEAST_USE))
		return false;
	/* These two are meant to be read again, under another NDEBUG. */
	if (!header->is_project)
		return !text_among(path_base(header->path), "assert.h cassert");
	/* What no source includes by itself may not compile by itself. */
	bool stands_alone = header->is_in_source && layout_of(state, adviser, header)->has_guard;
	if (stands_alone)
		find_closure(state, (uint32_t)(header - state->headers.items));
	/* One with an #error may refuse to compile unless others come first. */
	for (size_t i = 0; stands_alone && i < state->closure.count; i++)
		stands_alone =
		        !layout_of(state, adviser, &state->headers.items[state->closure.items[i]])
		                 ->has_error;
	return stands_alone;
}

/* Negative if it brings in a file that changes often. */
static double gain_of(struct pch_state *state, uint32_t candidate, double cost_per_parse)
{
	double gain_us = 0;
	find_closure(state, candidate);
	VEC_EACH(index, &state->closure) {
		const struct header *header = &state->headers.items[*index];
		if (header->is_volatile)
			return -1;
		gain_us += header->self_us - cost_per_parse * parse_once_us(header);
	}
	return gain_us;
}

/* Such as config.h. What it defines may change how the other headers read, so it must stay in
 * front. */
static bool is_prologue(const struct pch_state *state, const struct header *header)
{
	return header->is_project && header->includer && header->leads == state->users.count;
}

static void choose(struct pch_state *state, uint32_t header)
{
	find_closure(state, header);
	VEC_EACH(index, &state->closure)
		state->headers.items[*index].is_covered = true;
	state->headers.items[header].is_chosen = true;
}

static void choose_headers(struct pch_state *state, struct adviser *adviser,
                           const struct group *group)
{
	const struct pch_model *pch_model = group->family->pch_model;
	double examined = (double)state->users.count / (double)group->count;
	double cost_per_parse = pch_model->pch_building * examined +
	                        pch_model->pch_loading * (double)state->users.count;
	VEC(uint32_t) candidates = {0};
	bool has_chosen = false;
	for (uint32_t i = 0; i < state->headers.count; i++) {
		if (!is_candidate(state, adviser, &state->headers.items[i]))
			continue;
		VEC_ADD(&candidates, i);
		if (state->headers.items[i].is_volatile)
			VEC_ADD(&state->left_out, path_base(state->headers.items[i].path));
	}
	for (int round = 0; round < MOST_HEADERS; round++) {
		double best_us = LEAST_GAIN * (double)group->cpu_us * examined;
		const uint32_t *best = NULL;
		VEC_EACH(candidate, &candidates) {
			double gain_us = state->headers.items[*candidate].is_covered
			                         ? 0
			                         : gain_of(state, *candidate, cost_per_parse);
			best = gain_us > best_us ? candidate : best;
			best_us = fmax(gain_us, best_us);
		}
		if (!best)
			break;
		choose(state, *best);
		has_chosen = true;
	}
	VEC_EACH(candidate, &candidates)
		if (has_chosen && is_prologue(state, &state->headers.items[*candidate]) &&
		    gain_of(state, *candidate, 0) >= 0)
			choose(state, *candidate);
	for (uint32_t i = 0; has_chosen && i < state->headers.count; i++)
		if (state->headers.items[i].sets_features)
			choose(state, i);
	VEC_RELEASE(&candidates);
}

/* Marks the instantiations that nearly all users of one of the chosen headers have. */
static void find_carried(const struct pch_state *state, struct id_map *carried)
{
	for (size_t i = 0; i < state->headers.count; i++) {
		const struct header *header = &state->headers.items[i];
		struct id_map together = {0};
		for (size_t u = 0; header->is_chosen && u < state->users.count; u++) {
			if (!id_map_get(&state->users.items[u].includes, (int64_t)i + 1))
				continue;
			VEC_EACH(task, &state->users.items[u].deferred)
				if ((double)++*id_map_at(&together, task->key) >=
				    fmax(LEAST_CO_OCCURRENCE * (double)header->units, 3))
					*id_map_at(carried, task->key) = 1;
		}
		id_map_release(&together);
	}
}

static const char *name_for_including(struct pch_state *state, struct adviser *adviser,
                                      const struct header *header)
{
	const struct source_include *include = source_layout_include(
	        layout_of(state, adviser, &state->headers.items[header->includer - 1]),
	        header->line);
	const char *spelling =
	        include && include->spelling && strstr(include->spelling, path_base(header->path))
	                ? include->spelling
	                : scope_spelling(adviser->compiles.arena, adviser->compiles.build->root,
	                                 header->path);
	/* Quotes search beside the includer, and pch.h will be somewhere else. */
	return *spelling == '<' ? spelling
	                        : arena_format(adviser->compiles.arena, "\"%s\"", header->path);
}

static void predict(struct pch_state *state, struct adviser *adviser, const struct group *group)
{
	const struct pch_model *pch_model = group->family->pch_model;
	struct precompiled precompiled = {.group = state->group};
	struct id_map carried = {0};
	double parse_us = 0;
	double scale = (double)group->count / (double)state->users.count;
	for (int rank = 0; rank < 3; rank++)
		VEC_EACH(header, &state->headers)
			if (header->is_chosen &&
			    (is_prologue(state, header) ? 0 : 1 + header->is_project) == rank)
				VEC_ADD(&precompiled.headers,
				        name_for_including(state, adviser, header));
	if (!precompiled.headers.count)
		return;
	VEC_EACH(header, &state->headers) {
		parse_us += header->is_covered ? parse_once_us(header) : 0;
		if (header->is_covered)
			intern_bytes(&state->advice.files, &header->name_id, sizeof(int64_t));
	}
	if (pch_model->pch_instantiates)
		find_carried(state, &carried);
	VEC_EACH(user, &state->users) {
		double saved_us = 0;
		VEC_EACH(header, &user->headers)
			saved_us += state->headers.items[header->key].is_covered ? header->us : 0;
		VEC_EACH(task, &user->deferred)
			saved_us += id_map_get(&carried, task->key) ? task->us : 0;
		state->parsing_us += saved_us * scale;
		VEC_ADD(&state->advice.savings,
		        (struct saving){user->unit, saved_us - pch_model->pch_loading * parse_us});
	}
	precompiled.building_us = pch_model->pch_building * parse_us;
	state->advice.one_off_us += precompiled.building_us;
	state->advice.lead_us = fmax(state->advice.lead_us, precompiled.building_us);
	VEC_EACH(header, &precompiled.headers)
		VEC_ADD(&state->advice.parts,
		        (struct advice_part){(int64_t)state->precompiled.count + 1, *header});
	state->loading_us += pch_model->pch_loading * parse_us * (double)group->count;
	state->units += group->count;
	VEC_ADD(&state->precompiled, precompiled);
	id_map_release(&carried);
}

/* A header that sets feature macros must be the first that each source reads, and bear a second
 * reading. */
static bool can_keep_features(struct pch_state *state, struct adviser *adviser)
{
	VEC_EACH(header, &state->headers) {
		const struct source_layout *layout =
		        header->sets_features ? layout_of(state, adviser, header) : NULL;
		if (layout &&
		    (!is_prologue(state, header) || (!layout->has_guard && layout->code_tokens)))
			return false;
	}
	return true;
}

/* CMake has one precompiled header for each target and language. */
static bool is_costliest_of_target(struct pch_state *state, const struct compile_groups *compiles)
{
	const struct group *group = &compiles->groups.items[state->group];
	if (!group->target)
		return true;
	for (size_t i = state->costliest.count ? compiles->groups.count : 0;
	     i < compiles->groups.count; i++) {
		const struct group *each = &compiles->groups.items[i];
		size_t *best = MAP_AT_TEXT(&state->costliest,
		                           arena_format(compiles->arena, "%d%s", each->is_cxx,
		                                        each->target ? each->target : ""));
		*best = state->costliest.is_new ||
		                        each->cpu_us > compiles->groups.items[*best].cpu_us
		                ? i
		                : *best;
	}
	return *MAP_AT_TEXT(&state->costliest, arena_format(compiles->arena, "%d%s", group->is_cxx,
	                                                    group->target)) == state->group;
}

static void end_group(struct pch_state *state, struct adviser *adviser)
{
	const struct group *group =
	        state->users.count ? &adviser->compiles.groups.items[state->group] : NULL;
	if (group && !state->has_pch && !group->flags.has_pch && !group->early_macros &&
	    !adviser->compiles.uses_libtool && can_keep_features(state, adviser) &&
	    is_costliest_of_target(state, &adviser->compiles)) {
		choose_headers(state, adviser, group);
		predict(state, adviser, group);
	}
	VEC_EACH(header, &state->headers)
		VEC_RELEASE(&header->includes);
	VEC_EACH(user, &state->users) {
		VEC_RELEASE(&user->headers);
		MAP_RELEASE(&user->deferred);
		id_map_release(&user->includes);
	}
	state->users.count = 0;
	state->has_pch = false;
	MAP_RELEASE(&state->headers);
	id_map_release(&state->known_edges);
}

static void add_deferred(struct user *user, const struct unit_work *work)
{
	VEC_EACH(task, &work->tasks) {
		if (!task->is_deferred || !task->is_outermost || task->kind != KIND_INSTANTIATION)
			continue;
		struct timed *timed = MAP_AT_ID(&user->deferred, task->name_id);
		*timed = (struct timed){task->name_id, timed->us + task->end_us - task->start_us};
	}
}

/* Follows the unit up to its first library header, and marks each #include of the source that sets
 * feature macros by then. */
static void find_features(struct pch_state *state, struct adviser *adviser,
                          const struct unit_work *work, const uint32_t *places)
{
	size_t *next = mem_alloc(work->files.count, sizeof(*next)); /* edge + 1 */
	index_list stack = {0};
	for (size_t i = work->edges.count; i; i--)
		next[work->edges.items[i - 1].from] = i;
	VEC_ADD(&stack, 0);
	while (stack.count) {
		uint32_t file = stack.items[stack.count - 1];
		if (!next[file] || next[file] > work->edges.count ||
		    work->edges.items[next[file] - 1].from != file) {
			stack.count--;
			continue;
		}
		const struct file_edge *edge = &work->edges.items[next[file]++ - 1];
		const struct header *header = &state->headers.items[places[edge->to]];
		if (!edge->line)
			continue;
		if (!header->is_project)
			break;
		VEC_ADD(&stack, edge->to);
		state->headers.items[places[stack.items[1]]].sets_features |=
		        layout_of(state, adviser, header)->sets_features;
	}
	VEC_RELEASE(&stack);
	free(next);
}

static void observe(void *context, struct adviser *adviser, const struct unit_work *work)
{
	struct pch_state *state = context;
	struct user user = {.unit = work->unit};
	bool has_lead = false;
	uint32_t *places = mem_alloc(work->files.count, sizeof(*places));
	if (state->group != adviser->compiles.units.items[work->unit].group)
		end_group(state, adviser);
	state->group = adviser->compiles.units.items[work->unit].group;
	state->has_pch |= work->loads_pch;
	for (size_t i = 0; i < work->files.count; i++) {
		places[i] = place_of(state, adviser, work->files.items[i].name_id);
		state->headers.items[places[i]].units++;
		state->headers.items[places[i]].self_us += work->files.items[i].self_us;
		if (work->files.items[i].self_us > 0)
			VEC_ADD(&user.headers,
			        (struct timed){places[i], work->files.items[i].self_us});
	}
	VEC_EACH(edge, &work->edges) {
		struct header *from = &state->headers.items[places[edge->from]];
		struct header *to = &state->headers.items[places[edge->to]];
		if (!(*id_map_at(&state->known_edges,
		                 ((int64_t)places[edge->from] << 32) + places[edge->to] + 1))++)
			VEC_ADD(&from->includes, places[edge->to]);
		to->is_in_source |= !edge->from;
		to->leads += !edge->from && (edge->line || !adviser->compiles.build->has_graphs) &&
		             !has_lead;
		has_lead |= !edge->from && (edge->line || !adviser->compiles.build->has_graphs);
		if (!to->includer && (from->is_project || !edge->from) &&
		    (edge->line || !adviser->compiles.build->has_graphs)) {
			to->includer = places[edge->from] + 1;
			to->line = edge->line;
		}
		if (to->includer)
			*id_map_at(&user.includes, places[edge->to] + 1) = 1;
	}
	find_features(state, adviser, work, places);
	add_deferred(&user, work);
	VEC_ADD(&state->users, user);
	free(places);
}

static void describe(struct pch_state *state, struct adviser *adviser)
{
	struct advice *advice = &state->advice;
	struct arena *arena = adviser->compiles.arena;
	const struct precompiled *largest = state->precompiled.items;
	text_list names = {0};
	VEC_EACH(each, &state->precompiled)
		if (adviser->compiles.groups.items[each->group].cpu_us >
		    adviser->compiles.groups.items[largest->group].cpu_us)
			largest = each;
	VEC_EACH(header, &largest->headers)
		VEC_ADD(&names, **header == '<' ? *header
		                                : arena_format(arena, "\"%s", path_base(*header)));
	advice->name = format_list(arena, &names, HEADERS_NAMED);
	advice->action =
	        arena_format(arena, "Precompile %s%s", advice->name,
	                     state->precompiled.count > 1
	                             ? arena_format(arena, ", in one of %zu precompiled headers",
	                                            state->precompiled.count)
	                             : "");
	adviser_say(adviser, &advice->evidence,
	            "%s spend %s on them. Building the precompiled header%s will take %s, and "
	            "loading %s %s in all.",
	            format_count(arena, (int64_t)state->units, "TU"),
	            format_time(arena, (int64_t)state->parsing_us),
	            text_plural((int64_t)state->precompiled.count),
	            format_time(arena, (int64_t)advice->one_off_us),
	            state->precompiled.count > 1 ? "them" : "it",
	            format_time(arena, (int64_t)state->loading_us));
	short_paths_prepare(&state->left_out);
	if (state->left_out.count)
		adviser_say(adviser, &advice->evidence,
		            "Left out, as changing often or generated: %s.",
		            format_list(arena, &state->left_out, HEADERS_NAMED));
	VEC_RELEASE(&names);
}

static void conclude(void *context, struct adviser *adviser)
{
	struct pch_state *state = context;
	end_group(state, adviser);
	if (state->precompiled.items)
		describe(state, adviser);
	state->advice.change = arena_copy_of(adviser->compiles.arena, &state->precompiled,
	                                     sizeof(state->precompiled));
	adviser_add(adviser, &state->advice);
	VEC_RELEASE(&state->users);
	VEC_RELEASE(&state->closure);
	VEC_RELEASE(&state->left_out);
	MAP_RELEASE(&state->layouts);
	MAP_RELEASE(&state->costliest);
}

static void release_change(void *change)
{
	VEC_EACH(precompiled, (precompiled_list *)change)
		VEC_RELEASE(&precompiled->headers);
	VEC_RELEASE((precompiled_list *)change);
}

const struct advice_kind pch_advice = {.name = "pch",
                                       .remedy = "precompiled headers",
                                       .state_size = sizeof(struct pch_state),
                                       .observe = observe,
                                       .conclude = conclude,
                                       .release_change = release_change,
                                       .apply = pch_apply,
                                       .one_off_work = "building the header",
                                       .files = &pch_files,
                                       .parts_key = "pch_headers",
                                       .part_number_key = "group",
                                       .part_text_key = "header"};
