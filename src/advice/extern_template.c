/* Function bodies that many units instantiate and compile, and that one could do for all. */
#include "advice/advisers.h"

#include "advice/trial.h"
#include "base/format.h"
#include "base/text.h"
#include "profile/cxx_name.h"
#include "profile/source_text.h"
#include "query/scope.h"

#include <string.h>

enum {
	FEWEST_UNITS = 3,
	MOST_ADVISED = 10,
	NAME_IN_A_SENTENCE = 70
};
/* Most names occur in one unit only, so looking each of them up would be wasted. */
#define SHORTEST_TASK_US 900.0

/* A class with its members, or a function. */
struct owner {
	const char *name;
	const char *declared_in;
	bool is_class;
	VEC(struct saving) savings;
	double us;
};

struct member {
	uint32_t owner; /* 0 if it cannot be declared extern */
	bool is_inline;
};

struct change {
	const char *instantiation; /* as it follows `template` */
	size_t keeper;             /* the unit that is to hold its definition */
};

struct template_state {
	MAP(struct owner) owners;
	MAP(struct member) members; /* by name id */
	MAP(const char *) file_texts;
	MAP(bool) is_inline; /* by file and function */
	struct arena arena;
};

/* Each is searched for in its file once, whatever its arguments. */
static bool is_inline(struct template_state *state, struct adviser *adviser,
                      const char *declared_in, const char *function, bool is_member)
{
	struct buf key = {0};
	buf_format(&key, "%s\n%s", declared_in, function);
	bool *is_inline = MAP_AT_TEXT(&state->is_inline, key.data);
	buf_release(&key);
	if (state->is_inline.is_new) {
		const char **text = MAP_AT_TEXT(&state->file_texts, declared_in);
		if (state->file_texts.is_new)
			*text = compile_groups_read(&adviser->compiles, &state->arena, declared_in);
		*is_inline = !*text || !source_defines_out_of_line(*text, function, is_member);
	}
	return *is_inline;
}

/* The compilers and the demangler differ in their spaces, and in showing the library's own
 * namespace. */
static uint32_t owner_id(struct template_state *state, const struct instantiated *parts,
                         const char *declared_in)
{
	char *name = arena_copy(&state->arena, parts->owner, parts->owner_length);
	struct buf key = {0};
	for (char *inner; (inner = strstr(name, "__cxx11::"));)
		memmove(inner, inner + strlen("__cxx11::"),
		        strlen(inner + strlen("__cxx11::")) + 1);
	for (const char *c = name; *c; c++)
		buf_add(&key, c, *c != ' ');
	struct owner *owner = MAP_AT_TEXT(&state->owners, buf_text(&key));
	buf_release(&key);
	if (state->owners.is_new)
		*owner = (struct owner){.name = name,
		                        .is_class = parts->is_member,
		                        .declared_in = arena_text(&state->arena, declared_in)};
	return (uint32_t)(owner - state->owners.items) + 1;
}

static struct member member_of(struct template_state *state, struct adviser *adviser,
                               const struct task *task)
{
	struct member *member = MAP_AT_ID(&state->members, task->name_id);
	if (state->members.is_new) {
		struct arena scratch = {0};
		struct instantiated parts;
		const char *name = store_name(adviser->compiles.store, &scratch, task->name_id);
		const char *declared_in =
		        store_name(adviser->compiles.store, &scratch, task->declared_in_id);
		if (cxx_name_split(name, &parts)) {
			member->is_inline = is_inline(
			        state, adviser, declared_in,
			        arena_copy(&scratch, parts.function, parts.function_length),
			        parts.is_member);
			/* Only the text shows that a function is no member of a plain class. */
			member->owner = parts.is_member || !member->is_inline
			                        ? owner_id(state, &parts, declared_in)
			                        : 0;
		}
		arena_release(&scratch);
	}
	return *member;
}

static void observe(void *context, struct adviser *adviser, const struct unit_work *work)
{
	struct template_state *state = context;
	const struct group *group =
	        &adviser->compiles.groups.items[adviser->compiles.units.items[work->unit].group];
	VEC_EACH(task, &work->tasks) {
		double us = task->end_us - task->start_us;
		if (!task->is_outermost ||
		    (task->kind == KIND_INSTANTIATION && !task->is_deferred) ||
		    (us < SHORTEST_TASK_US && !MAP_FIND_ID(&state->members, task->name_id)))
			continue;
		struct member member = member_of(state, adviser, task);
		/* The optimiser still wants the body of an inline function, and Clang always does.
		 */
		bool is_still_needed = member.is_inline &&
		                       (group->flags.optimises ||
		                        (task->kind == KIND_INSTANTIATION &&
		                         group->family->pch_model->instantiates_extern_inline));
		if (!member.owner || is_still_needed)
			continue;
		struct owner *owner = &state->owners.items[member.owner - 1];
		if (!owner->savings.count ||
		    owner->savings.items[owner->savings.count - 1].unit != work->unit)
			VEC_ADD(&owner->savings, (struct saving){work->unit, 0});
		owner->savings.items[owner->savings.count - 1].us += us;
		owner->us += us;
	}
}

static void advise(struct adviser *adviser, const struct owner *owner)
{
	struct arena *arena = adviser->compiles.arena;
	struct change *change = arena_take(arena, sizeof(*change));
	struct advice advice = {.name = arena_text(arena, owner->name), .change = change};
	struct buf brief = {0};
	/* The first of the units keeps the work. */
	const char *keeper =
	        adviser->compiles.units.items[owner->savings.items[0].unit].facts.source;
	for (size_t i = 1; i < owner->savings.count; i++)
		VEC_ADD(&advice.savings, owner->savings.items[i]);
	change->keeper = owner->savings.items[0].unit;
	change->instantiation =
	        owner->is_class ? arena_format(arena, "class %s", owner->name)
	                        : arena_format(arena, "decltype(%s) %s", owner->name, owner->name);
	cxx_name_shorten(&brief, owner->name, NAME_IN_A_SENTENCE);
	advice.action = arena_format(arena, "Instantiate `%s` once, with extern template",
	                             buf_text(&brief));
	adviser_say(adviser, &advice.evidence, "%s each instantiate and compile %s, for %s in all.",
	            format_count(arena, (int64_t)owner->savings.count, "TU"),
	            owner->is_class ? "its members" : "it", format_time(arena, (int64_t)owner->us));
	bool is_own = own_files_has(adviser->compiles.build->root, owner->declared_in);
	adviser_say(adviser, &advice.edits, "%s: add  extern template %s;",
	            is_own ? advice_path(adviser, owner->declared_in) : "a common header",
	            change->instantiation);
	adviser_say(adviser, &advice.edits, "%s: add  template %s;", advice_path(adviser, keeper),
	            change->instantiation);
	buf_release(&brief);
	adviser_add(adviser, &advice);
}

static int compare_owners(const void *left, const void *right)
{
	const struct owner *a = left;
	const struct owner *b = right;
	return (a->us < b->us) - (a->us > b->us);
}

static void conclude(void *context, struct adviser *adviser)
{
	struct template_state *state = context;
	size_t last_row = adviser->rows.count + MOST_ADVISED;
	VEC_SORT(&state->owners, compare_owners);
	VEC_EACH(owner, &state->owners) {
		if (owner->savings.count >= FEWEST_UNITS &&
		    owner->us >= adviser_least_saving(adviser) && adviser->rows.count < last_row)
			advise(adviser, owner);
		VEC_RELEASE(&owner->savings);
	}
	MAP_RELEASE(&state->owners);
	MAP_RELEASE(&state->members);
	MAP_RELEASE(&state->file_texts);
	MAP_RELEASE(&state->is_inline);
	arena_release(&state->arena);
}

/* Function bodies wait for the end of the unit, so a declaration there comes in time. */
static bool apply(struct trials *trials, struct err *err)
{
	const struct compile_groups *compiles = trials->compiles;
	const struct change *change = trials->advice->change;
	const struct grouped_unit *keeper = &compiles->units.items[change->keeper];
	struct cpu_result results[2];
	VEC_EACH(trial, &trials->list)
		if (!(trial->with.source =
		              scratch_write(trials->compiler, "extern.cpp",
		                            arena_format(compiles->arena, "%sextern template %s;\n",
		                                         trial->as_includes, change->instantiation),
		                            err)))
			return false;
	const char *definition =
	        scratch_write(trials->compiler, "definition.cpp",
	                      arena_format(compiles->arena, "#include \"%s\"\ntemplate %s;\n",
	                                   keeper->facts.source, change->instantiation),
	                      err);
	if (!definition || !trials->list.count)
		return definition;
	struct compile without = trials_compile_of(trials, keeper);
	struct compile with = without;
	with.source = definition;
	scratch_run_pair(trials->compiler, &with, &without, 1, results);
	trials->advice->measurement.others_tried = 1;
	if (results[1].cpu_us >= 0 && results[0].cpu_us < 0) {
		VEC_ADD(&trials->advice->measurement.broken, keeper->facts.source);
		VEC_ADD(&trials->advice->measurement.errors, results[0].complaint);
	}
	trials->one_off_us = results[1].cpu_us < 0
	                             ? 0
	                             : (double)max_i64(results[0].cpu_us - results[1].cpu_us, 0);
	return true;
}

const struct advice_kind extern_template_advice = {.name = "extern-template",
                                                   .remedy = "one extern template",
                                                   .state_size = sizeof(struct template_state),
                                                   .observe = observe,
                                                   .conclude = conclude,
                                                   .apply = apply};
